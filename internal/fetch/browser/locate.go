package browser

import (
	"errors"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Locate returns the browser that a setting names: a program, or the DevTools address of one that is
// running. With no setting it searches the folders of path. It returns "" if there is none, or for "off".
func Locate(setting, path string) (string, error) {
	switch {
	case setting == "off":
		return "", nil
	case setting == "":
		// The headless shell has no windows to draw, and so costs less.
		return search(path, "chromium-headless-shell", "headless-shell", "chromium", "chromium-browser",
			"google-chrome", "google-chrome-stable", "chrome"), nil
	case isRemote(setting):
		u, err := url.Parse(setting)
		if err != nil || u.Port() == "" || u.Scheme != "http" && u.Scheme != "ws" && u.Scheme != "wss" {
			return "", errors.New("write a DevTools address with its port, like http://localhost:9222")
		}
		return setting, nil
	}
	if program, err := exec.LookPath(setting); err == nil {
		return program, nil
	}
	return "", errors.New("there is no such program; give the path of Chromium, a DevTools address, or off")
}

func isRemote(location string) bool { return strings.Contains(location, "://") }

func search(path string, names ...string) string {
	folders := filepath.SplitList(path)
	if len(folders) > 0 && runtime.GOOS == "darwin" {
		folders = append(folders, "/Applications/Chromium.app/Contents/MacOS", "/Applications/Google Chrome.app/Contents/MacOS")
		names = append(names, "Chromium", "Google Chrome")
	}
	for _, name := range names {
		for _, folder := range folders {
			if !filepath.IsAbs(folder) {
				continue
			}
			if program, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return program
			}
		}
	}
	return ""
}
