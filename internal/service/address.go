package service

import (
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// AddressVariants returns the address that was typed, then those that may have been meant by it.
func AddressVariants(typed string) ([]weburl.URL, error) {
	typed, _ = source.ProfileOf(weburl.Unquoted(typed))
	address, err := weburl.ParseTyped(typed)
	if _, lacksMark := source.ProfileOf("@" + typed); err != nil && lacksMark {
		return nil, errHandle.With(err, typed)
	} else if err != nil {
		return nil, source.Invalidf("%w", weburl.CredentialsIn(typed).RedactError(err))
	}
	addresses := []weburl.URL{address}
	paths := []string{address.RequestURI()}
	if address.Query() == "" && !strings.HasSuffix(address.Path(), "/") {
		paths = append(paths, address.Path()+"/")
	}
	for _, path := range paths {
		for _, scheme := range []string{"https://", "http://"} {
			if other, err := weburl.Parse(scheme + address.Host() + path + "#" + address.Fragment()); err == nil && other.Key() != address.Key() {
				addresses = append(addresses, other)
			}
		}
	}
	return addresses, nil
}

// WithoutCredentials returns what a user typed as it may be shown, even if it is no valid address.
func WithoutCredentials(ref string) string {
	if address, err := weburl.ParseTyped(ref); err == nil && strings.Contains(ref, "@") {
		return address.Credentials().Redact(address.Key())
	}
	return weburl.CredentialsIn(ref).Redact(ref)
}

// Unmask replaces the *** in addresses that were copied from Freshet's output with the source's real credentials.
// knows reports whether a source has the resulting address.
func (d *Directory) Unmask(addresses []weburl.URL, knows func(*source.Source, weburl.URL) bool) ([]weburl.URL, error) {
	if len(addresses) == 0 || !addresses[0].IsMasked() {
		return addresses, nil
	}
	var whole []weburl.URL
	for _, masked := range addresses {
		for i := range d.Sources {
			s := &d.Sources[i]
			address, err := weburl.Parse(s.Credentials().Restore(masked.AsPage().String()))
			if err == nil && !address.IsMasked() && !slices.Contains(whole, address) && knows(s, address) {
				whole = append(whole, address)
			}
		}
		if len(whole) > 1 {
			return nil, errMaskFitsSeveral.With(masked)
		} else if len(whole) == 1 {
			return whole, nil
		}
	}
	return addresses, nil
}

var (
	errHandle = problem.Define(problem.Invalid, "handle", problem.Text{
		EN: "{1}, or an account of the Fediverse as @{2}",
		IT: "{1}; un account del Fediverso si scrive @{2}",
		RU: "{1}; аккаунт Федиверса пишется как @{2}",
	})
	errMaskFitsSeveral = problem.Define(problem.Invalid, "mask_fits_several",
		problem.Text{
			EN: "{1} fits several sources, which differ in the masked value",
			IT: "{1} corrisponde a più fonti, diverse nel valore mascherato",
			RU: "{1} подходит к нескольким источникам с разным скрытым значением",
		},
		problem.Remedy{EN: "give it whole", IT: "indicalo per intero", RU: "укажите адрес полностью"})
)
