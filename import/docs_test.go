package importer_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	importer "candor/import"
	"candor/import/importtest"
)

// Each example of a file on the page must import, by the map below it if there is one.
func TestTheExamplesOfFormats(t *testing.T) {
	page, err := os.ReadFile("../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	blocks = slices.DeleteFunc(blocks, func(block []string) bool { return block[1] == "sh" })
	for i, block := range blocks {
		if block[1] == "yaml" {
			continue
		}
		var opts importer.Options
		if i+1 < len(blocks) && blocks[i+1][1] == "yaml" {
			if opts.Map, err = importer.ParseMap("map.yaml", []byte(blocks[i+1][2])); err != nil {
				t.Fatal(err)
			}
		}
		r := importtest.ReadFiles(t, opts, importtest.Write(t, "runs/aster/trial_3."+block[1], block[2])...)
		if len(r.Sessions)+len(r.Labels) == 0 {
			t.Errorf("nothing is read from\n%s", block[2])
		}
	}
}
