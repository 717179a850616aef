package dashboard_test

import "testing"

func TestATemplateIsPreviewedAndSavedWithQuietHours(t *testing.T) {
	admin := newWorld(t).admin()
	admin.post("/template/preview", "template", "{{.offersprice}} now").is(200).has("19.99 now")
	admin.post("/template/preview", "template", "{{title}}").is(200).has("starts with a dot")
	admin.post("/new-subscription", "name", "late", "query", "*", "template", "{{.title", "quiet", "22-7").has("two closing braces", "{{.title", "22-7")
	admin.post("/new-subscription", "name", "late", "query", "*", "template", "{{.title}}!", "quiet", "22-7", "timezone", "Asia/Tokyo").has("22:00-07:00 Asia/Tokyo")
	admin.get("/subscriptions/late/edit").has("{{.title}}!</textarea>", `value="22:00-07:00"`)
}

func TestATemplateIsPreviewedAsItIsTyped(t *testing.T) {
	t.Parallel()
	b := newLiveWorld(t).browser()
	b.signIn()
	b.open("/new-subscription")
	b.write("#template", "<b>Now</b> {{.offersprice}}")
	b.sees("#template-preview", "<b>Now</b> 19.99")
}
