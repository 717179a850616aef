// Package xmldoc reads XML as one line for each element that has text or attributes.
package xmldoc

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/maintext"
)

// maxElements bounds the tree of a document, of which --select may keep little.
const maxElements = 2 * file.MaxLines

// Parse returns the tree of a document in UTF-8. Names keep their case and lose their prefixes. Entities
// other than HTML's are left as they are written, so none is fetched or expanded.
func Parse(text []byte) (*html.Node, error) {
	text = bytes.TrimSpace(text)
	if end := bytes.Index(text, []byte("?>")); end > 0 && bytes.HasPrefix(text, []byte("<?xml")) {
		text = text[end+len("?>"):] // the decoder would refuse its version or encoding
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity
	root := &html.Node{Type: html.DocumentNode}
	for parent, depth, elements := root, 0, 0; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && elements > 0:
			return root, nil
		case errors.Is(err, io.EOF):
			return nil, file.Damaged("XML", errNoElement)
		case err != nil:
			return nil, file.Damaged("XML", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth, elements = depth+1, elements+1; depth > file.MaxDepth {
				return nil, file.ErrDepth
			} else if elements > maxElements {
				return nil, errElements
			}
			parent.AppendChild(element(token))
			parent = parent.LastChild
		case xml.EndElement:
			parent, depth = parent.Parent, depth-1
		case xml.CharData:
			if parent != root {
				parent.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
			}
		}
	}
}

func element(start xml.StartElement) *html.Node {
	node := &html.Node{Type: html.ElementNode, Data: start.Name.Local}
	for _, attr := range start.Attr {
		if name := attr.Name; name.Space != "xmlns" && name.Local != "xmlns" && name.Local != "schemaLocation" {
			node.Attr = append(node.Attr, html.Attribute{Key: name.Local, Val: attr.Value})
		}
	}
	slices.SortStableFunc(node.Attr, func(a, b html.Attribute) int { return cmp.Compare(a.Key, b.Key) })
	return node
}

// Folded returns the nodes of a tree in order, and those of a copy whose names are in lower case, as CSS selectors expect.
func Folded(root *html.Node) (nodes, folded []*html.Node) {
	var fold func(node *html.Node) *html.Node
	fold = func(node *html.Node) *html.Node {
		twin := &html.Node{Type: node.Type, Data: node.Data}
		if node.Type == html.ElementNode {
			twin.Data = strings.ToLower(node.Data)
			twin.DataAtom = atom.Lookup([]byte(twin.Data))
		}
		for _, attr := range node.Attr {
			twin.Attr = append(twin.Attr, html.Attribute{Key: strings.ToLower(attr.Key), Val: attr.Val})
		}
		nodes, folded = append(nodes, node), append(folded, twin)
		for child := range node.ChildNodes() {
			twin.AppendChild(fold(child))
		}
		return twin
	}
	fold(root)
	return nodes, folded
}

// Selection is a part of a tree: elements and texts, and by element the names of attributes.
type Selection struct {
	Nodes      map[*html.Node]bool
	Attributes map[*html.Node][]string
}

// Remove takes the selection out of its tree.
func (s Selection) Remove() {
	for node := range s.Nodes {
		node.Parent.RemoveChild(node)
	}
	for node, names := range s.Attributes {
		node.Attr = slices.DeleteFunc(node.Attr, func(attr html.Attribute) bool { return slices.Contains(names, attr.Key) })
	}
}

// Write writes the elements of a tree. If selected is not nil, only that counts, an element with all that it holds.
func Write(root *html.Node, selected *Selection, w *file.Writer) error {
	for top := range root.ChildNodes() {
		w.Title, w.Language = cmp.Or(w.Title, field(top, "title")), cmp.Or(w.Language, field(top, "lang"))
		r := writer{w, cmp.Or(selected, new(Selection))}
		r.element(top, position{kept: selected == nil}, top.Data, top.Data)
	}
	return w.Err()
}

type writer struct {
	w        *file.Writer
	selected *Selection
}

// position says where an element stands.
type position struct {
	// path leads to its parent, and leaves out the root, which all paths would share.
	path  string
	place uint64
	kept  bool
	// inProse is true within an element whose line has the text of all that it holds.
	inProse bool
}

func (r writer) element(node *html.Node, at position, step, place string) {
	at.kept, at.place = at.kept || r.selected.Nodes[node] || r.selected.Nodes[node.FirstChild] && node.FirstChild.Type == html.TextNode, file.Place(strconv.FormatUint(at.place, 36), place)
	var line strings.Builder
	line.WriteString(at.path + step)
	if node.Parent.Parent != nil {
		at.path = line.String() + "/"
	}
	bare := line.Len()
	for _, attr := range node.Attr {
		if at.kept || slices.Contains(r.selected.Attributes[node], attr.Key) {
			line.WriteString(" " + attr.Key + `="` + attr.Val + `"`)
		}
	}
	if at.kept && !at.inProse && hasOwnText(node) {
		line.WriteString(": " + textOf(node))
		at.inProse = true
	}
	// An empty element can be a flag, such as <cancelled/>.
	if line.Len() > bare || at.kept && !at.inProse && !hasElements(node) {
		r.w.Add(maintext.Block{Text: line.String(), Place: at.place, Kind: maintext.Line})
	}
	r.children(node, at)
}

func (r writer) children(parent *html.Node, at position) {
	byName := map[string][]*html.Node{}
	for child := range parent.ChildNodes() {
		if child.Type == html.ElementNode {
			byName[child.Data] = append(byName[child.Data], child)
		}
	}
	names, seen := map[string][]string{}, map[string]int{}
	for name, like := range byName {
		names[name] = file.Names(len(like), func(i int, name string) string { return field(like[i], name) })
	}
	for child := range parent.ChildNodes() {
		if child.Type != html.ElementNode || r.w.Err() != nil {
			continue
		}
		step, i := child.Data, seen[child.Data]
		seen[step]++
		switch {
		case names[step] == nil:
			r.element(child, at, step, step+" "+strconv.Itoa(i))
		case hasElements(child):
			step += "[" + names[step][i] + "]"
			r.element(child, at, step, step)
		default: // its one line shows its name
			r.element(child, at, step, step+"["+names[step][i]+"]")
		}
	}
}

// field returns the value of an element's attribute or plain child of a name, in any case.
func field(node *html.Node, name string) string {
	for _, attr := range node.Attr {
		if strings.EqualFold(attr.Key, name) {
			return attr.Val
		}
	}
	for child := range node.ChildNodes() {
		if child.Type == html.ElementNode && strings.EqualFold(child.Data, name) && !hasElements(child) {
			return textOf(child)
		}
	}
	return ""
}

func hasOwnText(node *html.Node) bool {
	for child := range node.ChildNodes() {
		if child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			return true
		}
	}
	return false
}

func hasElements(node *html.Node) bool {
	for child := range node.ChildNodes() {
		if child.Type == html.ElementNode {
			return true
		}
	}
	return false
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		} else if inner.FirstChild == nil { // such as a line break
			text.WriteByte(' ')
		}
	}
	return text.String()
}
