package watchlist

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
)

// readChangedetectionZip reads a backup. Older ones have everything in url-watches.json; newer ones have their
// settings in changedetection.json, and a folder for each watch and tag.
func readChangedetectionZip(data []byte) (List, error) {
	files, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return List{}, fmt.Errorf("it is not a whole ZIP file (%w): download it again", err)
	}
	// found has each kind of file by its folder, which is the id of a watch or a tag.
	found, room := map[string]fields{}, int64(maxBytes)
	for _, name := range []string{"watch.json", "tag.json", "restock_diff.json", "headers.txt", "changedetection.json", "url-watches.json", "proxies.json"} {
		found[name] = fields{}
	}
	for _, file := range files.File {
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if byFolder := found[path.Base(name)]; byFolder != nil {
			if byFolder[path.Base(path.Dir(name))], err = readMember(file, &room); err != nil {
				return List{}, fmt.Errorf("%s: %w", file.Name, err)
			}
		}
	}
	only := func(name string) fields {
		for _, content := range found[name] {
			return fieldsOf(content)
		}
		return nil
	}
	old, watches := only("url-watches.json"), found["watch.json"]
	if len(watches) == 0 {
		watches = old.object("watching")
	}
	if len(watches) == 0 {
		return List{}, errors.New("it is not a backup of changedetection.io: from a spreadsheet, save it as CSV")
	}
	settings := only("changedetection.json").object("settings")
	if settings == nil {
		settings = old.object("settings")
	}
	for id := range watches {
		if w := fieldsOf(watches[id]); w != nil {
			w[headersFile] = found["headers.txt"][id]
			if restock := fieldsOf(found["restock_diff.json"][id]).object("restock_diff"); restock != nil {
				w["restock_settings"] = map[string]any(restock)
			}
		}
	}
	list := readInstallation(settings, found["tag.json"], only("proxies.json")).list(watches)
	if slices.ContainsFunc(files.File, func(file *zip.File) bool { return path.Base(file.Name) == "history.txt" }) {
		list.Notes = append(list.Notes, "the watches' history was left out: each page starts from its first reading")
	}
	return list, nil
}

// headersFile is the key under which a watch gets the headers.txt of its folder.
const headersFile = "headers.txt"

func readMember(file *zip.File, room *int64) (any, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := io.ReadAll(io.LimitReader(content, *room))
	switch *room -= int64(len(data)); {
	case err != nil:
		return nil, err
	case *room <= 0:
		return nil, fmt.Errorf("the watches are over the limit of %s", maxBytes)
	case path.Ext(file.Name) == ".json":
		return decodeJSON(decode(data))
	}
	headers := map[string]any{}
	for line := range strings.Lines(decode(data)) {
		if name, value, found := strings.Cut(line, ":"); found && !strings.HasPrefix(name, "#") {
			headers[strings.TrimSpace(name)] = value
		}
	}
	return headers, nil
}

func decodeJSON(text string) (value any, err error) {
	err = json.Unmarshal([]byte(text), &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:min(int(syntax.Offset), len(text))], "\n")
		return nil, fmt.Errorf("line %d is not valid JSON (%w): mend it, or export it again", line, err)
	}
	return value, err
}

// readChangedetection reads url-watches.json, the API's list of watches, or one watch.
func readChangedetection(text string) (List, error) {
	value, err := decodeJSON(text)
	top := fieldsOf(value)
	var settings fields
	watches := fields{}
	switch array, _ := value.([]any); {
	case top["url"] != nil:
		watches["1"] = value
	case top["watching"] != nil:
		watches, settings = top.object("watching"), top.object("settings")
	default:
		maps.Copy(watches, top)
		for i, w := range array {
			watches[fmt.Sprint(i)] = w
		}
	}
	return readInstallation(settings, nil, nil).list(watches), err
}
