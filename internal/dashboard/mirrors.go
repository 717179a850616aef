package dashboard

import "github.com/freshet/freshet/internal/service/mirrors"

func showMirrors(v *visit) error { return showMirrorsWith(v, mirrors.NewMirror{}) }

func showMirrorsWith(v *visit, form mirrors.NewMirror) error {
	all, err := v.user.Mirrors.All(v.ctx)
	if err != nil {
		return err
	}
	filter, err := newSourceFilter(v)
	if err != nil {
		return err
	}
	return v.show("mirrors", "mirrors", v.t("Mirrors"), struct {
		Mirrors []mirrors.Mirror
		Form    mirrors.NewMirror
		Filter  sourceFilter
	}{all, form, filter})
}

func addMirror(v *visit) error {
	form := mirrors.NewMirror{Name: v.value("name"), URL: v.value("url"), Source: v.value("source"), Org: v.value("org")}
	m, err := v.user.Mirrors.Add(v.ctx, form)
	switch {
	case err != nil:
		v.refuse(err)
		return showMirrorsWith(v, form)
	case m.Problem != nil:
		return v.redirect("/mirrors", notice{v.t("The mirror was added, but its server cannot be used yet."), warn})
	}
	return v.done("/mirrors", v.t("The mirror was added."))
}

func removeMirror(v *visit) error {
	if err := v.user.Mirrors.Remove(v.ctx, v.r.PathValue("name")); err != nil {
		return err
	}
	return v.done("/mirrors", v.t("The mirror was removed. Its index is left as it is."))
}
