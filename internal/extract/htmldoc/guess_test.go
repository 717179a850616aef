package htmldoc

import (
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
)

func TestAnUndeclaredEncodingIsGuessed(t *testing.T) {
	const (
		russian  = "Администрация города сообщает, что приём заявлений на получение пособия продлён до конца месяца."
		japanese = "市役所からのお知らせです。申請の受付は今月の末まで延長されましたので、ご確認をお願いします。"
	)
	for _, c := range []struct{ encoding, text string }{
		{"windows-1251", russian},
		{"koi8-r", russian},
		{"shift_jis", japanese},
		{"euc-jp", japanese},
		{"gbk", "市政府通知：本年度的申请时间已经延长到月底，请有需要的市民在工作时间到服务中心办理。"},
		{"euc-kr", "시청에서 알려드립니다. 지원금 신청 기간이 이달 말까지 연장되었으니 확인하시기 바랍니다."},
		{"windows-1256", "تعلن البلدية عن تمديد فترة تقديم الطلبات إلى نهاية الشهر الحالي في جميع المكاتب."},
		{"windows-1250", "Urząd miasta przypomina, że ogłoszenie o przyjęciu wniosków zostało przedłużone. Mieszkańcy mogą złożyć " +
			"oświadczenie w każdy dzień powszedni. Szczegółowe wyjaśnienia oraz załączniki są dostępne w wydziale świadczeń, " +
			"który prowadzi również postępowanie w sprawie przyłączenia nieruchomości do sieci."},
		{"windows-1252", "Educação, Informação, Inscrições, Licitações, Habitação, Ações, Fiscalização, Comunicação"},
		{"windows-1252", "Gebühren für Bürger: Öffnungszeiten, Straßen, Müll, Grünflächen, Behörden, Anträge, Bäder"},
		{"windows-1252", "Città" + strings.Repeat("\u00a0", 200) + "• • • • • • • • • • • •"},
		{"windows-1252", strings.Repeat("—", 40) + strings.Repeat("»", 40)},
	} {
		encoding, _ := charset.Lookup(c.encoding)
		page := "<script>" + strings.Repeat("let the = and(of);\n", 1000) + "</script><p>" + c.text
		body, err := encoding.NewEncoder().String(page)
		if err != nil {
			t.Fatal(err)
		}
		if _, got, _ := strings.Cut(string(Decode([]byte(body), "text/html")), "<p>"); got != c.text {
			t.Errorf("%s: got %q, want %q", c.encoding, got, c.text)
		}
	}
}
