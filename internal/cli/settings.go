package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// maxRobotsRead bounds the reading of --robots-file. It is above the limit that app holds the text to.
const maxRobotsRead = 16 * source.MB

// settingFlags are a source's settings. One that is not given stays nil, and so is not chosen.
type settingFlags struct {
	Name           *string          `placeholder:"NAME" help:"A unique name. Default: made from the address."`
	Org            *string          `placeholder:"ORG" help:"The organisation that owns the source."`
	Kind           *source.Kind     `choices:"site,page,feed,telegram,fediverse" placeholder:"KIND" help:"site, page (one address), feed (on a page: the feed that it advertises), telegram or fediverse. Default: detected."`
	Include        []weburl.Pattern `placeholder:"PATTERN" sep:"none" help:"* Read only these paths, written as in robots.txt, with * and $. Default: the folder of the address."`
	Exclude        []weburl.Pattern `placeholder:"PATTERN" sep:"none" help:"* Leave out these paths."`
	Sitemap        []string         `placeholder:"URL" sep:"none" help:"* A sitemap to read, besides those in robots.txt and /sitemap.xml."`
	Files          []string         `placeholder:"TYPE" help:"File types to download, such as pdf,docx,csv. Default: none."`
	MaxPages       *int             `placeholder:"N" help:"The most pages that the archive holds for this site. Default: no limit."`
	MaxSize        *source.Size     `placeholder:"SIZE" help:"The largest body to store. Default: 20MB."`
	RobotsFile     string           `placeholder:"FILE" help:"Your own robots.txt, which is copied in and wins where it speaks."`
	Schedule       *string          `placeholder:"CRON" help:"When runs are expected: five fields, '@every 10m' or off. Default for sites: 0 2 * * *."`
	RevisitMin     *source.Duration `placeholder:"D" help:"The shortest wait between visits to a page. Default: 1h for sites, else 5m."`
	RevisitMax     *source.Duration `placeholder:"D" help:"The longest wait; 0 checks every page in every run. Default: 14d for sites, else 1d."`
	ErrorPause     *source.Duration `placeholder:"D" help:"The first pause of a page that keeps failing. Default: 3d."`
	MaxConcurrency *int             `placeholder:"N" help:"The most requests at once. Default: 8."`
	Timeout        *source.Duration `placeholder:"D" help:"The limit for one request. Default: 30s."`
	Cluster        *string          `choices:"auto,alone" placeholder:"auto|alone" help:"Sites on the same addresses share one pace, unless alone. Default: auto."`
	Render         *source.Render   `choices:"auto,always,never" placeholder:"MODE" help:"Read pages in a browser: always, never, or auto where their scripts add content. Default: auto."`
	Text           textFlags        `embed:""`
	Header         []string         `placeholder:"'Name: value'" sep:"none" help:"* A header to send, to the source's own host only."`
	KeepVersions   *int             `placeholder:"N" help:"The versions to keep of each page. Default: 10."`
}

// textFlags correct the main text by hand.
type textFlags struct {
	Select     []string `placeholder:"CSS" sep:"none" help:"* Take the main text from these elements."`
	Ignore     []string `placeholder:"CSS" sep:"none" help:"* Leave these elements out of the main text."`
	IgnoreText []string `placeholder:"REGEX" sep:"none" help:"* Leave matching text out of the main text."`
}

func (f *settingFlags) choices() (source.Choices, error) {
	choices := source.Choices{
		Name: f.Name, Org: f.Org, Kind: f.Kind, Include: f.Include, Exclude: f.Exclude, Sitemaps: f.Sitemap, Files: f.Files,
		MaxPages: f.MaxPages, MaxSize: f.MaxSize, Schedule: f.Schedule, RevisitMin: f.RevisitMin, RevisitMax: f.RevisitMax,
		ErrorPause: f.ErrorPause, MaxConcurrency: f.MaxConcurrency, Timeout: f.Timeout, Cluster: f.Cluster, Render: f.Render,
		Select: f.Text.Select, Ignore: f.Text.Ignore, IgnoreText: f.Text.IgnoreText, Headers: f.Header, KeepVersions: f.KeepVersions,
	}
	if f.RobotsFile != "" {
		text, err := readRobotsFile(f.RobotsFile)
		if err != nil {
			return choices, source.Invalidf("--robots-file: %w", cannotRead(f.RobotsFile, err))
		}
		choices.RobotsTxt = &text
	}
	return choices, nil
}

func readRobotsFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(maxRobotsRead)))
	return string(text), err
}

// cannotRead words an error from a file without the name of the system call.
func cannotRead(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// settings prints those in force under the names of their flags.
func (c *console) settings(s *source.Settings) {
	c.field("org", s.Org)
	c.field("include", weburl.PatternTexts(s.Include)...)
	c.field("exclude", weburl.PatternTexts(s.Exclude)...)
	c.field("sitemap", s.Sitemaps...)
	c.field("files", strings.Join(s.Files, ","))
	c.field("max-pages", nonZero(s.MaxPages))
	c.field("max-size", s.MaxSize.String())
	c.field("robots-file", strings.Split(s.RobotsTxt, "\n")...)
	c.field("schedule", s.Schedule)
	c.field("revisit-min", s.RevisitMin.String())
	c.field("revisit-max", s.RevisitMax.String())
	c.field("error-pause", s.ErrorPause.String())
	c.field("max-concurrency", nonZero(s.MaxConcurrency))
	c.field("timeout", s.Timeout.String())
	c.field("cluster", s.Cluster)
	c.field("render", string(s.Render))
	c.field("select", s.Select...)
	c.field("ignore", s.Ignore...)
	c.field("ignore-text", s.IgnoreText...)
	c.field("header", s.Headers...)
	c.field("keep-versions", nonZero(s.KeepVersions))
}
