package main

import (
	"strings"
	"unicode"
)

// words returns the runs of letters, digits and underscores, as the corpora's scorers do.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' })
}

// shingles returns every four consecutive words; a shorter text is one shingle.
func shingles(text string) []string {

	tokens := words(text)
	if len(tokens) == 0 {
		return nil
	}
	var all []string
	for i := range max(len(tokens)-shingleWidth+1, 1) {
		all = append(all, strings.Join(tokens[i:min(i+shingleWidth, len(tokens))], " "))
	}
	return all
}

// match compares what was extracted from one page with what was expected.
type match struct{ shared, predicted, expected float64 }

// matchMultisets counts each item as often as it is in both.
func matchMultisets(predicted, expected []string) match {
	left := map[string]int{}
	for _, item := range expected {
		left[item]++
	}
	m := match{predicted: float64(len(predicted)), expected: float64(len(expected))}
	for _, item := range predicted {
		if left[item] > 0 {
			left[item]--
			m.shared++
		}
	}
	return m
}

func matchSnippets(text string, with, without []string) match {

	text = collapse(text)
	found := func(snippets []string) (count float64) {
		for _, snippet := range snippets {
			if strings.Contains(text, collapse(snippet)) {
				count++
			}
		}
		return count
	}
	return match{shared: found(with), predicted: found(with) + found(without), expected: float64(len(with))}
}

func (m match) f1() float64 {
	if m.predicted+m.expected == 0 {
		return 1
	}
	return 2 * m.shared / (m.predicted + m.expected)
}

// f1OfMeans is the harmonic mean of the mean precision and the mean recall.
func f1OfMeans(matches []match) float64 {
	var precisions, recalls []float64
	for _, m := range matches {
		if m.predicted > 0 {
			precisions = append(precisions, m.shared/m.predicted)
		}
		if m.expected > 0 {
			recalls = append(recalls, m.shared/m.expected)
		}
	}
	precision, recall := mean(precisions), mean(recalls)
	return 2 * precision * recall / (precision + recall)
}

// f1OfSums pools the counts of all pages.
func f1OfSums(matches []match) float64 {
	var sum match
	for _, m := range matches {
		sum = match{sum.shared + m.shared, sum.predicted + m.predicted, sum.expected + m.expected}
	}
	return sum.f1()
}

func meanF1(matches []match) float64 {
	var scores []float64
	for _, m := range matches {
		scores = append(scores, m.f1())
	}
	return mean(scores)
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func collapse(text string) string { return strings.Join(strings.Fields(text), " ") }
