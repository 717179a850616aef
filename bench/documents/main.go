// Command documents scores the reading of PDFs against pdftotext, and times the watching of long ones.
// Its arguments are further PDFs, which it scores apart from those of the corpus.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testdoc"
)

func main() {
	program := flag.String("freshet", "", "the binary to time; by default one is built")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *program, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, program string, further []string) error {
	dir, err := corpus.Find("documents")
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*.pdf")) // the pattern is valid
	before := usedCPU()
	if _, err := extract.Read(ctx, extract.Input{Body: testdoc.Report(1, unchanged).Bytes(), FileType: "pdf"}); err != nil {
		return err
	}
	fmt.Printf("Compiling the reader: %.1f CPU-seconds\n", (usedCPU() - before).Seconds())
	for _, set := range [][]string{files, further} {
		if err := score(ctx, set); err != nil {
			return err
		}
	}
	return watchLongFiles(ctx, program)
}

func usedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for the process itself
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// score leaves out the files in which pdftotext finds no word.
func score(ctx context.Context, files []string) error {
	var (
		scores     []float64
		ours, peer time.Duration
		pages      int
	)
	for _, name := range files {
		pdftotext := exec.CommandContext(ctx, "pdftotext", name, "-")
		want, err := pdftotext.Output()
		if errors.Is(err, exec.ErrNotFound) {
			return fmt.Errorf("install poppler-utils: %w", err)
		} else if len(words(string(want))) == 0 {
			continue
		}
		body, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		before := usedCPU()
		d, err := extract.Read(ctx, extract.Input{Body: body, FileType: "pdf"})
		if err != nil {
			return err
		}
		ours, peer = ours+usedCPU()-before, peer+pdftotext.ProcessState.UserTime()+pdftotext.ProcessState.SystemTime()
		scores, pages = append(scores, f1(words(maintext.RenderMain(d.Blocks)), words(string(want)))), pages+bytes.Count(want, []byte("\f"))
	}
	if len(scores) == 0 {
		return nil
	}
	mean, perPage := 0.0, func(cpu time.Duration) float64 { return 1000 * cpu.Seconds() / float64(pages) }
	for _, s := range scores {
		mean += s / float64(len(scores))
	}
	fmt.Printf("%d files, %d pages: mean F1 %.3f, lowest %.3f; %.1f ms a page, pdftotext %.1f (%.1f times)\n",
		len(scores), pages, mean, slices.Min(scores), perPage(ours), perPage(peer), ours.Seconds()/peer.Seconds())
	return nil
}

// words returns the runs of letters and digits, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func f1(got, want []string) float64 {
	left, shared := map[string]int{}, 0
	for _, word := range want {
		left[word]++
	}
	for _, word := range got {
		if left[word]--; left[word] >= 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(got)+len(want))
}
