package dashboard

import "github.com/freshet/freshet/internal/service/subscriptions"

// previewTemplate shows what the template that is being typed makes of the sample, or what is wrong with it.
func previewTemplate(v *visit) error {
	var preview struct {
		subscriptions.Wording
		Problem error
	}
	if text := v.value("template"); text != "" {
		preview.Wording, preview.Problem = v.user.Subscriptions.PreviewTemplate(v.ctx, v.value("name"), text)
	}
	return v.part("template-preview", preview)
}
