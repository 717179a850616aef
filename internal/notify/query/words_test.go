package query_test

import (
	"testing"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/notify/query"
)

func entry(language, address, text string) *query.Document {
	attributes := event.Attributes{}
	attributes.Add(event.Language, language)
	return query.NewDocument(&event.Event{Type: event.ItemCreated, Source: address, Data: event.Data{Text: text, Attributes: attributes}})
}

func TestWords(t *testing.T) {
	for _, c := range []struct{ language, text, matches, misses string }{
		{"en-GB", "Running universities, John's studies", "run university john study", "runner"},
		{"it_IT", "Bandi dell'Università: gare aperte", `bando universita "gara aperta"`, "bandiera"},
		{"de", "Häuser in der Hauptstraße", "haus HAUPTSTRASSE", "maus"},
		{"fr", "L’école: chevaux, routes fermées, œuvres", "ecoles cheval fermer fermé oeuvre", "cheveu"},
		{"es", "Informaciones y canciones de librerías, precios", "información informacion cancion libreria precio", "cancha"},
		{"pt-BR", "Eleições municipais", "eleição eleicao", "elefante"},
		{"nl", "Nieuwe boeken", "boek", "boer"},
		{"ru", "Новые КНИГИ о ёлках и iPhones", "новый книга елка iphone", "книжка"},
		{"en", "A talk on Росси\u0301ей", "россия", "роса"},
		{"pl", "Łódź cases", "lodz cases", "case"},
		{"el", "ΟΔΌΣ", "οδος", "οδ"},
		{"tr", "İSTANBUL ışık", "istanbul IŞIK", "isi"},
		{"zh", "苹果发布新款iPhone15手机", "手机 苹果 新款 iphone15 机", "机手"},
		{"ja", "東京でｶﾞｲﾄﾞブックとコーヒーを買う", "東京 ガイド コーヒー 買", "カイト"},
		{"ko", "서울에서 열린", "서울", "부산"},
		{"th", "ข่าววันนี้", "ข่าว", "ขาว"},
		{"hi", "नई किताब", "किताब", "कताब"},
		{"ar", "كِتَاب جديد", "كتاب", "كتب"},
		{"en", "cafe\u0301 ＷＩ－ＦＩ ﬁle co\u00adoperate iPhone™", "café wi-fi file cooperate iphone", "tm"},
		{"en", "C++ and F# jobs", "c++ f#", "c OR c#"},
		{"en", "organisation", "organisat* o*", "organisations*"},
	} {
		d := entry(c.language, "", c.text)
		if !parse(t, c.matches).Match(d) {
			t.Errorf("%s does not match %q", c.matches, c.text)
		}
		if parse(t, c.misses).Match(d) {
			t.Errorf("%s matches %q", c.misses, c.text)
		}
	}
}

func TestLanguageIsGuessed(t *testing.T) {
	for _, c := range []struct{ address, text, word string }{
		{"", "Studies", "study"},
		{"https://a.it/", "The studies", "study"},
		{"", "Pubblicati i bandi per le imprese", "bando"},
		{"", "Nuovi bandi aperti", "bando"},
		{"https://comune.it/", "Bandi", "bando"},
		{"", "Die Häuser sind neu", "haus"},
		{"", "Les chevaux de la ville", "cheval"},
		{"", "Las canciones de la ciudad", "canción"},
		{"", "Новые книги", "книга"},
	} {
		if !parse(t, c.word).Match(entry("", c.address, c.text)) {
			t.Errorf("%s does not match %q", c.word, c.text)
		}
	}
}
