package main

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/internal/testnetworks"
)

// An example is a command of a console block, and the lines of output that the page shows for it.
type example struct {
	command string
	shown   []string
}

func consoleExamples(page string) (examples []example) {
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		for _, part := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			lines := strings.Split(part, "\n")
			examples = append(examples, example{lines[0], lines[1:]})
		}
	}
	return examples
}

var (
	trainingSteps = regexp.MustCompile(`^(tubular train .*--steps) \d+`)
	shellWord     = regexp.MustCompile(`'[^']*'|\S+`)
	printedNumber = regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)
)

// run returns what the command prints. Training is cut to a few steps.
func (e example) run(t *testing.T) string {
	if !strings.HasPrefix(e.command, "tubular ") {
		return mustRun(t, "sh", e.command)
	}
	var args []string
	for _, word := range shellWord.FindAllString(trainingSteps.ReplaceAllString(e.command, "$1 8"), -1)[1:] {
		args = append(args, strings.Trim(word, "'"))
	}
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); status != 0 {
		t.Fatalf("%s: status %d: %s", e.command, status, &stderr)
	}
	return stdout.String() + stderr.String()
}

// wording is how a line of output starts, without what depends on the budget or the machine.
func wording(line string) string {
	words := strings.Fields(printedNumber.ReplaceAllString(line, "0"))
	if len(words) == 0 {
		return ""
	}
	first, _, _ := strings.Cut(words[0], ",")
	return first
}

// writeStandIn saves net.onnx in place of the tutorial's PyTorch script, with the same inputs and schedule.
func writeStandIn(t *testing.T) {
	network := testnetworks.Network{Mixture: testnetworks.NewMixture(3, 2, 0.05, diffusion.Stream(1, 0)), Prediction: "epsilon"}
	for step := 1; step <= diffusion.Steps; step++ {
		network.Sigmas = append(network.Sigmas, diffusion.SigmaAt(step))
	}
	if err := os.Rename(network.Write(t, "."), "net.onnx"); err != nil {
		t.Fatal(err)
	}
}

func TestTheTutorialsRunAndPrintWhatTheyShow(t *testing.T) {
	for name, page := range readManual(t) {
		examples := consoleExamples(page)
		if len(examples) == 0 && !strings.HasPrefix(name, "docs/tutorials/") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if len(examples) == 0 {
				t.Fatal("the tutorial has no commands")
			}
			t.Chdir(t.TempDir())
			if strings.Contains(page, `"net.onnx"`) {
				writeStandIn(t)
			}
			for _, example := range examples {
				output, printed := example.run(t), map[string]bool{"…": true}
				for line := range strings.Lines(output) {
					printed[wording(line)] = true
				}
				for _, line := range example.shown {
					if !printed[wording(line)] {
						t.Errorf("%s printed no line like %q:\n%s", example.command, line, output)
					}
				}
			}
		})
	}
}
