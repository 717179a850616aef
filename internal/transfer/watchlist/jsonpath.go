package watchlist

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

var (
	// pathStep has the groups: dots, a bare name, a name in either quotes, an index or a slice, and a filter.
	pathStep = regexp.MustCompile(`^(\.{0,2})(?:([\pL\pN_@*-]+)|\[\s*(?:'([^'\\]+)'|"([^"\\]+)"|(\*|-?\d+|-?\d+:-?\d*|:-?\d+)|\?\s*\(([^()]+)\))\s*\])`)
	// pathTest has the groups: a path from the element, an operator, and a string in either quotes or another literal.
	pathTest = regexp.MustCompile(`^\s*@([^\s=!<>]*)\s*(==?|!=|<=?|>=?)\s*(?:'([^'\\]*)'|"([^"\\]*)"|(-?\d+(?:\.\d+)?|true|false|null))\s*$`)
	jqName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// jqOf writes a JSONPath as a jq program. It knows names, indexes, slices, wildcards, descent, and filters of one comparison.
func jqOf(path string) (program string, ok bool) {
	stages := []string{""}
	extend := func(text string) { stages[len(stages)-1] += text }
	for rest := strings.TrimPrefix(strings.TrimSpace(path), "$"); rest != ""; {
		step := pathStep.FindStringSubmatch(rest)
		if step == nil {
			return "", false
		}
		rest = rest[len(step[0]):]
		deep, name, index, filter := step[1] == "..", step[2]+step[3]+step[4], step[5], step[6]
		switch {
		case deep && name != "" && step[2] != "*":
			stages = append(stages, "..", "objects", "select(has("+jsonString(name)+"))", member(name))
		case deep:
			return "", false
		case step[2] == "*" || index == "*":
			extend("[]")
		case strings.Contains(index, ":"):
			extend("[" + index + "][]")
		case index != "":
			extend("[" + index + "]")
		case filter != "":
			test, ok := testOf(filter)
			if !ok {
				return "", false
			}
			extend("[]")
			stages = append(stages, "select("+test+")", "")
		default:
			extend(member(name))
		}
	}
	for _, stage := range stages {
		if strings.HasPrefix(stage, "[") {
			stage = "." + stage
		}
		if program != "" && stage != "" {
			program += " | "
		}
		program += stage
	}
	return cmp.Or(program, "."), true
}

func testOf(filter string) (string, bool) {
	parts := pathTest.FindStringSubmatch(filter)
	if parts == nil {
		return "", false
	}
	subject, ok := jqOf(parts[1])
	operator := parts[2]
	if operator == "=" {
		operator = "=="
	}
	return subject + " " + operator + " " + cmp.Or(parts[5], jsonString(parts[3]+parts[4])), ok
}

func member(name string) string {
	if jqName.MatchString(name) {
		return "." + name
	}
	return "[" + jsonString(name) + "]"
}

func jsonString(text string) string {
	encoded, _ := json.Marshal(text) // a string always has one
	return string(encoded)
}
