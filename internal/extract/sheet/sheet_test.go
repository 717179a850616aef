package sheet

import (
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
)

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	want := []string{"Service | Fee | Note", "Service: Parking | Fee: 40 | Note: Cars, vans", "Service: Dog licence | Fee: 12"}
	for name, text := range map[string]string{
		"clean":                  "Service,Fee,Note\nParking,40,\"Cars, vans\"\nDog licence,12,\n",
		"semicolons":             "Service;Fee;Note\r\nParking;40;Cars, vans\r\nDog licence;12;\r\n",
		"tabs":                   "Service\tFee\tNote\nParking\t40\tCars, vans\nDog licence\t12\t",
		"bars":                   "Service|Fee|Note\nParking|40|Cars, vans\nDog licence|12|\n",
		"a sep line":             "sep=;\nService;Fee;Note\nParking;40;Cars, vans\nDog licence;12\n",
		"all quoted, old Mac":    "\"Service\",\"Fee\",\"Note\"\r\"Parking\",\"40\",\"Cars, vans\"\r\"Dog licence\",\"12\",\"\"\r",
		"empty rows and columns": ",,,,\n,Service,Fee,Note,\n\n,Parking,40,\"Cars, vans\",\n,,,,\n,Dog licence,12,,\n",
		"spaces and line breaks": "Service, Fee , Note\nParking , 40, \"Cars,\nvans\"\nDog\u00a0licence,12\n",
	} {
		t.Run(name, func(t *testing.T) {
			var w file.Writer
			filetest.Want(t, &w, ReadCSV(text, &w), want...)
		})
	}
}

func TestTheHeaderIsFound(t *testing.T) {
	for text, want := range map[string][]string{
		"Fees,,\nAs of,1.1.2026,\nService,Fee,Unit\nParking,40,year\n": {"Fees", "As of | 1.1.2026", "Service | Fee | Unit", "Service: Parking | Fee: 40 | Unit: year"},
		",2025,2026\nParking,35,40\n":                                  {"2025 | 2026", "Parking | 2025: 35 | 2026: 40"},
		"Parking,,40\nDogs,1,12\n":                                     {"Parking | | 40", "Dogs | 1 | 12"},
		"Fee;Tax\n40,50;1,5\n12,00;0,5\n":                              {"Fee | Tax", "Fee: 40,50 | Tax: 1,5", "Fee: 12,00 | Tax: 0,5"},
		"Details,Values,\nService,Fee,Unit\nDogs,12,year\n":            {"Details | Values", "Service | Fee | Unit", "Service: Dogs | Fee: 12 | Unit: year"},
		"Streets\nHigh Street\n":                                       {"Streets", "High Street"},
		"Pipe,Size\nCopper,3/4\" wide\n":                               {"Pipe | Size", "Pipe: Copper | Size: 3/4\" wide"},
	} {
		var w file.Writer
		filetest.Want(t, &w, ReadCSV(text, &w), want...)
	}
}

func TestTooManyColumns(t *testing.T) {
	filetest.WantError(t, ReadCSV(strings.Repeat("a,", MaxColumns+1), new(file.Writer)), "16384 columns")
}

func FuzzReadCSV(f *testing.F) {
	f.Add("sep=;\nTitle\na;b\n\"1\n\";2;;3\n")
	f.Fuzz(func(t *testing.T, text string) {
		var w file.Writer
		_ = ReadCSV(text, &w)
		filetest.WellFormed(t, &w)
	})
}
