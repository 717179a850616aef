package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
)

// maxFileRead bounds the reading of a setting's file. It is above the limits that the text is then held to.
const maxFileRead = 16 * source.MB

// settingFlags are a source's settings. One that is not given stays nil, and so is not chosen.
type settingFlags struct {
	Given source.Choices `embed:""`
}

// choices returns what was given, with the text of each file in place of its name.
func (f *settingFlags) choices() (source.Choices, error) {
	choices := f.Given
	for _, setting := range source.AllSettings() {
		given := setting.Chosen(&f.Given)
		if setting.Shape != source.FileText || given == nil {
			continue
		}
		text, err := readText(given[0], setting.MayBeEmpty)
		if err != nil {
			return choices, problem.In(setting.Flag, cannotRead(given[0], err))
		}
		if err := setting.Choose(&choices, text); err != nil {
			return choices, problem.In(setting.Flag, err)
		}
	}
	return choices, nil
}

var errEmptyFile = errors.New("it is empty; --unset removes a setting")

func readText(path string, mayBeEmpty bool) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(maxFileRead)))
	if err == nil && !mayBeEmpty && len(bytes.TrimSpace(text)) == 0 {
		err = errEmptyFile
	}
	return string(text), err
}

// cannotRead words an error from a file without the name of the system call.
func cannotRead(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// settings prints those in force under the names of their flags.
func (c *console) settings(s *source.Settings) {
	for _, setting := range source.AllSettings() {
		values := setting.InForce(s)
		switch {
		case setting.Name == "name", setting.Name == "kind": // they head the record
			continue
		case setting.Shape == source.Commas:
			values = []string{strings.Join(values, ",")}
		case setting.Shape == source.FileText:
			values = strings.Split(strings.Join(values, ""), "\n")
		}
		c.field(string(setting.Flag), values...)
	}
}

func (cmd *sourceAddCommand) settingFlags() *settingFlags { return &cmd.Settings }
func (cmd *sourceSetCommand) settingFlags() *settingFlags { return &cmd.Settings }
func (cmd *importCommand) settingFlags() *settingFlags    { return &cmd.Settings }

func (cmd *crawlCommand) settingFlags() *settingFlags {
	if len(cmd.Sources) == 0 {
		return nil
	}
	return &cmd.Settings
}
