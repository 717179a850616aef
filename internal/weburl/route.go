package weburl

// AsPage returns the address as a browser-rendered site means it: a route is a page of its own, and
// String and Key end with it. Any other address is returned as it is.
func (u URL) AsPage() URL {
	u.routed = u.routed || u.IsRoute() && len(u.Key())+len(u.fragment) < MaxLength
	return u
}

// IsRoutePage reports whether AsPage has made the route part of the address.
func (u URL) IsRoutePage() bool { return u.routed }

// ParsePage reads the stored address or key of a page, which may end with a route.
func ParsePage(raw string) (URL, error) {
	u, err := Parse(raw)
	return u.AsPage(), err
}
