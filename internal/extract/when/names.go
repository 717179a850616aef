package when

import (
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// months maps each name of a month, and each abbreviation of three letters or more, to the month.
// An abbreviation that fits two months, such as "jui", maps to 0.
var months = sync.OnceValue(func() map[string]time.Month {
	byName := map[string]time.Month{"mrz": time.March, "mrt": time.March}
	for _, year := range [...]string{
		"january february march april may june july august september october november december",
		"januar februar märz april mai juni juli august september oktober november dezember",
		"janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
		"gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
		"enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
		"janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
		"januari februari maart april mei juni juli augustus september oktober november december",
		"januari februari mars april maj juni juli augusti september oktober november december",
		"január február március április május június július augusztus szeptember október november december",
		"января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
		"январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
		"ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου",
		"ιανουάριος φεβρουάριος μάρτιος απρίλιος μάιος ιούνιος ιούλιος αύγουστος σεπτέμβριος οκτώβριος νοέμβριος δεκέμβριος",
	} {
		for i, name := range strings.Fields(year) {
			for end := range name + " " {
				month, short := time.Month(i+1), name[:end]
				if other, taken := byName[short]; taken && other != month {
					month = 0
				}
				if utf8.RuneCountInString(short) >= 3 {
					byName[short] = month
				}
			}
		}
	}
	return byName
})

func monthNamed(word string) time.Month { return months()[word] }

// isFiller reports whether a word may stand in a date without changing it.
func isFiller(word string) bool {
	switch word {
	case "st", "nd", "rd", "th", "er", "of", "at", "de", "à", "um", "om", "alle", "ore", "г", "в",
		"z", "gmt", "ut", "utc", "年", "月", "日", "년", "월", "일":
		return true
	}
	return false
}

// zoneOffset returns a zone's minutes east of UTC. The names of RFC 822 §5.1 have their meaning
// there; other names with several common meanings, such as IST, are left out.
func zoneOffset(name string) (minutes int, ok bool) {
	switch strings.TrimPrefix(name, "etc/") {
	case "", "z", "ut", "utc", "gmt", "wet":
		return 0, true
	case "bst", "cet", "met", "mez", "wat", "west":
		return 1 * 60, true
	case "cat", "cest", "eet", "mest", "mesz", "sast":
		return 2 * 60, true
	case "eat", "eest", "idt", "msk", "trt":
		return 3 * 60, true
	case "pkt":
		return 5 * 60, true
	case "ict", "wib":
		return 7 * 60, true
	case "awst", "hkt", "myt", "pht", "sgt":
		return 8 * 60, true
	case "jst", "kst":
		return 9 * 60, true
	case "acst":
		return 9*60 + 30, true
	case "aest":
		return 10 * 60, true
	case "acdt":
		return 10*60 + 30, true
	case "aedt":
		return 11 * 60, true
	case "nzst":
		return 12 * 60, true
	case "nzdt":
		return 13 * 60, true
	case "ndt":
		return -2*60 - 30, true
	case "adt", "art", "brt":
		return -3 * 60, true
	case "nst":
		return -3*60 - 30, true
	case "ast", "at", "edt":
		return -4 * 60, true
	case "cdt", "est", "et":
		return -5 * 60, true
	case "cst", "ct", "mdt":
		return -6 * 60, true
	case "mst", "mt", "pdt":
		return -7 * 60, true
	case "akdt", "pst", "pt":
		return -8 * 60, true
	case "akst":
		return -9 * 60, true
	case "hst":
		return -10 * 60, true
	}
	return 0, false
}
