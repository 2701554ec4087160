package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/internal/testfiles"
)

var (
	fencedBlock  = regexp.MustCompile("(?s)```.*?```")
	indentedLine = regexp.MustCompile(`(?m)^    .*`)
	codeSpan     = regexp.MustCompile("`([^`]+)`")
	flagWord     = regexp.MustCompile(`(?:^|[\s\[])(--[a-z][-a-z]*|-[a-z]\b)`)
)

// readManual maps the path of each Markdown page to its text.
func readManual(t *testing.T) map[string]string {
	root, pages := os.DirFS(testfiles.Root()), map[string]string{}
	names, _ := fs.Glob(root, "docs/*.md")
	nested, _ := fs.Glob(root, "docs/*/*.md")
	for _, name := range slices.Concat(names, nested, []string{"README.md", "CHANGELOG.md"}) {
		text, err := fs.ReadFile(root, name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = string(text)
	}
	return pages
}

// anchorsOf lists a page's headings as GitHub turns them into anchors.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		words := regexp.MustCompile(`[^\pL\pN_ -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, linked := readManual(t), map[string]bool{"README.md": true, "CHANGELOG.md": true}
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
				linked[target] = true
			}
			if _, err := os.Stat(path.Join(testfiles.Root(), target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", name, anchor, target)
			}
		}
	}
	for name := range pages {
		if !linked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

// codeIn lists a page's lines and spans of code.
func codeIn(page string) []string {
	prose := fencedBlock.ReplaceAllString(page, "")
	code := append(strings.Split(strings.Join(fencedBlock.FindAllString(page, -1), "\n"), "\n"), indentedLine.FindAllString(prose, -1)...)
	for _, span := range codeSpan.FindAllStringSubmatch(prose, -1) {
		code = append(code, span[1])
	}
	return code
}

func takesFlag(cmd *cobra.Command, flag string) bool {
	if name, long := strings.CutPrefix(flag, "--"); long {
		return cmd.Flags().Lookup(name) != nil || slices.Contains([]string{"json", "help", "version"}, name)
	}
	return cmd.Flags().ShorthandLookup(flag[1:]) != nil
}

// The manual writes "tubular train --steps 5", "train --steps 5" or, for any command, just "--steps 5".
func TestTheManualNamesRealCommandsAndFlags(t *testing.T) {
	all, sources := commands(), map[string][]string{}
	for name, page := range readManual(t) {
		sources[name] = codeIn(page)
	}
	for _, cmd := range all {
		sources["the help of "+cmd.Name()] = strings.Split(cmd.Example, "\n")
	}
	commandLine := regexp.MustCompile(`(?s)^\s*((?:\$ |bin/)?tubular )?([a-z]+\b)?([^#]*)`)
	notOurs := []string{"tubular checkpoint 1", "--data-binary"}
	for source, lines := range sources {
		for _, line := range lines {
			parts := commandLine.FindStringSubmatch(line)
			named, word, rest := parts[1] != "", parts[2], parts[3]
			candidates := slices.DeleteFunc(slices.Clone(all), func(cmd *cobra.Command) bool { return word != "" && cmd.Name() != word })
			if slices.Contains(notOurs, line) || !named && (len(candidates) == 0 || word == "" && !strings.HasPrefix(rest, "--")) {
				continue
			}
			if len(candidates) == 0 {
				t.Errorf("%s: there is no command %s, as in %q", source, word, line)
			}
			for _, flag := range flagWord.FindAllStringSubmatch(rest, -1) {
				if !slices.ContainsFunc(candidates, func(cmd *cobra.Command) bool { return takesFlag(cmd, flag[1]) }) {
					t.Errorf("%s: there is no flag %s, as in %q", source, flag[1], line)
				}
			}
		}
	}
}
