package jsondoc

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
)

func read(t *testing.T, text, program string) (*file.Writer, error) {
	t.Helper()
	var filter *Filter
	if program != "" {
		var err error
		if filter, err = NewFilter(program); err != nil {
			t.Fatal(err)
		}
	}
	w := new(file.Writer)
	return w, Read(t.Context(), []byte(text), filter, w)
}

func TestSpellingIsNoChange(t *testing.T) {
	for _, text := range []string{
		`{"id":12345678901234567890,"ticket":{"price":40,"seats":["a//b"]}}`,
		"{\n \"ticket\": {\"seats\": [\"a\\/\\/b\"], \"price\": 40.00},\r\n \"id\": 12345678901234567890}\n",
		"// Fares\n{\"ticket\": {\"price\": 4e1, /* net */ \"seats\": [\"\\u0061//b\",],}, \"id\": 12345678901234567890, // last\n}",
	} {
		w, err := read(t, text, "")
		filetest.Want(t, w, err, "id: 12345678901234567890", "ticket.price: 40", "ticket.seats[]: a//b")
	}
}

func TestAStringPassesForNoOtherType(t *testing.T) {
	w, err := read(t, `[1, "1", null, "null", true, "true", [], "[]", "", "1 a"]`, "")
	filetest.Want(t, w, err, "[]: 1", `[]: "1"`, "[]: null", `[]: "null"`, "[]: true", `[]: "true"`, "[]: []", `[]: "[]"`, `[]: ""`, "[]: 1 a")
}

func TestAGroupShowsWhereItBegins(t *testing.T) {
	for text, want := range map[string][]string{
		`[["glass", "paper"], ["cans"]]`:              {"[+][]: glass", "[][]: paper", "[+][]: cans"},
		`{"g": [[[1], [2]], [[3]]]}`:                  {"g[+][+][]: 1", "g[][+][]: 2", "g[+][+][]: 3"},
		`[[{"name": "Tea"}], [{"name": "Milk"}]]`:     {"[+][Tea].name: Tea", "[+][Milk].name: Milk"},
		`[{"slots": [9, 10]}, {"slots": [11]}]`:       {"[+].slots[]: 9", "[].slots[]: 10", "[+].slots[]: 11"},
		`[{"day": 1, "slots": [9]}, {"day": 2}, [] ]`: {"[].day: 1", "[].slots[]: 9", "[].day: 2", "[]: []"},
	} {
		w, err := read(t, text, "")
		filetest.Want(t, w, err, want...)
	}
}

func TestRecordsAreNamed(t *testing.T) {
	w, err := read(t, `{"name":"Tea","price":NaN}`+"\n"+`{"name":"Milk","price":-2,"tags":[],"note":null}`, "")
	filetest.Want(t, w, err, "[Tea].name: Tea", "[Tea].price: NaN", "[Milk].name: Milk", "[Milk].note: null", "[Milk].price: -2", "[Milk].tags: []")
}

func TestValuesHaveFlattenedNames(t *testing.T) {
	const text = `{"at":1,"ticket":{"price":40.50,"type":"adult","Seat":{"row_no":3},"days":["Mon","Tue"]}}`
	for program, want := range map[string]event.Attributes{
		".ticket":         {"price": {"40.5"}, "proptype": {"adult"}, "seatrowno": {"3"}, "days": {"Mon", "Tue"}},
		".ticket.price*2": {"value": {"81"}},
		".ticket.days[]":  {"value": {"Mon", "Tue"}},
		"[env, $ENV]":     {},
	} {
		t.Setenv("SECRET", "1")
		if w, err := read(t, text, program); err != nil || !reflect.DeepEqual(w.Values, want) {
			t.Errorf("%s gives %v (%v), want %v", program, w.Values, err, want)
		}
	}
}

func TestAFilterThatFindsNothingWarns(t *testing.T) {
	if w, err := read(t, `{}`, ".ticket"); err != nil || len(w.Warnings) != 1 {
		t.Errorf("the warnings are %q (%v)", w.Warnings, err)
	}
}

func TestAFilterThatWaitsIsToldFromOneThatNoLongerFits(t *testing.T) {
	const document = `{"price": 1, "ticket": {"cost": 40, "next": null}, "none": [], "items": [{"name": "Tea"}, {"name": "Pot", "stock": 0}]}`
	for program, absent := range map[string]string{
		`.ticket.price`: "price", `.["ticket"]."price"`: "price", `.ticket | {price}`: "price", `.fare.cost`: "fare", `.items[].qty`: "qty",
		`.items[] | select(.qty > 0)`: "qty", `.items | map(select(.sale))`: "sale", `.items[] | select(.name == "Pot") | .price // empty`: "price",
		`.items[] | select(.stock > 0) | .price`: "", `[.none[] | select(.qty > 0)]`: "", `.none[0].price`: "", `.ticket.next.day`: "",
		`.items[] | select(.sale?)`: "", `.notice // "none"`: "", `.ticket | del(.cost)`: "", `.ticket | {cost, price}`: "",
	} {
		w, err := read(t, document, program)
		if err != nil || (w.Unfiltered == nil) != (absent == "") || !strings.Contains(w.Unfiltered.Error(), absent) {
			t.Errorf("%s: got %q (%v), want %q", program, w.Unfiltered, err, absent)
		}
	}
}

func TestAFilterReadsNoFiles(t *testing.T) {
	for _, program := range []string{`import "a" as a; .`, `include "a"; .`, "input"} {
		if _, err := NewFilter(program); err == nil {
			t.Errorf("%s is accepted", program)
		}
	}
}

func TestAFilterEndsWithItsContext(t *testing.T) {
	filter, _ := NewFilter("def again: again; again")
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := Read(ctx, []byte("1"), filter, new(file.Writer)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeRead(t *testing.T) {
	for _, c := range [][3]string{
		{"{\"a\": 1,\n\"b\": }", "", "line 2"},
		{`{"a": [1, 2`, "", "damaged"},
		{"", "", "damaged"},
		{strings.Repeat("[", 1e6), "", "256 levels"},
		{"[" + strings.Repeat("0,", maxDecoded+1), ".[0]", "2000000 values"},
		{"[" + strings.Repeat("0,", file.MaxLines+2), "", "500000 lines"},
		{"1", "reduce range(300) as $i (.; [.])", "256 levels"},
		{"1", `"x" * 2e9 | length`, "1 GiB of memory"},
		{"[]", ".[5e8] = 1 | length", "1 GiB of memory"},
		{`{}`, ".a[]", "--jq fails on it (cannot iterate over: null)"},
	} {
		_, err := read(t, c[0], c[1])
		filetest.WantError(t, err, c[2])
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"a":[{"name":"x\"","b":-1e2},NaN,],/**/"c":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		w, _ := read(t, text, "")
		filetest.WellFormed(t, w)
		if tidied, err := tidy([]byte(text), maxDecoded); err == nil && json.Valid([]byte(text)) && string(tidied) != text {
			t.Errorf("valid JSON became %q", tidied)
		}
	})
}
