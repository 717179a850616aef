package dashboard

import (
	"slices"

	"github.com/freshet/freshet/internal/service/sources"
)

func showRules(v *visit) error {
	head, err := newSourceHead(v, "rules")
	if err != nil {
		return err
	}
	rules, err := v.user.Sources.Rules(v.ctx, head.Name)
	if err != nil {
		return err
	}
	slices.Reverse(rules) // the one just added comes first
	return v.show("rules", "sources", head.Name, struct {
		Head  sourceHead
		Rules []sources.Rule
	}{head, rules})
}

// addRule leads to the list of rules, which shows what the new one would have done.
func addRule(v *visit) error {
	name := v.r.PathValue("name")
	request := sources.RuleRequest{Always: v.value("always"), Never: v.value("never"), Pages: v.value("pages")}
	if _, err := v.user.Sources.AddRule(v.ctx, name, request); err != nil {
		return err
	}
	return v.done(sourceURL(name)+"/rules", v.t("Saved. It applies from the next run."))
}

func removeRule(v *visit) error {
	name := v.r.PathValue("name")
	if _, err := v.user.Sources.RemoveRule(v.ctx, name, v.value("id"), v.value("pages")); err != nil {
		return err
	}
	return v.back(sourceURL(name)+"/rules", v.t("The rule is removed."))
}
