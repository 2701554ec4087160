package deploy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tubular/tubular/serve"
)

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

type pod struct {
	Grace      float64 `yaml:"terminationGracePeriodSeconds"`
	Containers []struct {
		Args  []string
		Env   []struct{ Name, Value string }
		Ports []struct {
			Name   string
			Number int `yaml:"containerPort"`
		}
		Startup   probe `yaml:"startupProbe"`
		Readiness probe `yaml:"readinessProbe"`
		Liveness  probe `yaml:"livenessProbe"`
	}
}

func readPod(t *testing.T) pod {
	var deployment struct {
		Spec struct{ Template struct{ Spec pod } }
	}
	if err := yaml.Unmarshal([]byte(contents(t, "kubernetes.yaml")), &deployment); err != nil {
		t.Fatal(err)
	}
	return deployment.Spec.Template.Spec
}

func TestThePodsFlagsSecretAndProbesAreReal(t *testing.T) {
	container := readPod(t).Containers[0]
	cmd := built(t, append(container.Args, "--models", t.TempDir())...)
	for _, variable := range container.Env {
		if variable.Value == "" {
			variable.Value = "secret"
		}
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	server, port := startReplica(t, cmd), container.Ports[0]
	if !slices.Contains(container.Args, fmt.Sprint(":", port.Number)) {
		t.Errorf("%v does not listen on port %d", container.Args, port.Number)
	}
	for _, p := range []probe{container.Startup, container.Readiness, container.Liveness} {
		status, body := fetch(http.DefaultClient, server.URL+p.Get.Path, "", "Host", "10.1.2.3:8080")
		if status != http.StatusOK || !strings.Contains(body, `"status"`) || p.Get.Port != port.Name {
			t.Errorf("%+v: %d, %.100s", p, status, body)
		}
	}
	for token, want := range map[string]int{"secret": http.StatusOK, "": http.StatusUnauthorized} {
		if status, _ := fetch(http.DefaultClient, server.URL+samplePath, seededDraws, "Host", "tubular", "Authorization", "Bearer "+token); status != want {
			t.Errorf("with the token %q: %d", token, status)
		}
	}
}

func TestThePodHasTimeToFinishItsLongestRequest(t *testing.T) {
	if grace, longest := readPod(t).Grace, serve.DefaultLimits().Longest(); grace < longest.Seconds() {
		t.Errorf("it has %v seconds for %v", grace, longest)
	}
}

func TestTheImageRunsWhatThePodDoes(t *testing.T) {
	var command []string
	line := regexp.MustCompile(`(?m)^CMD (.*)`).FindStringSubmatch(contents(t, "../../Dockerfile"))[1]
	if err := json.Unmarshal([]byte(line), &command); err != nil || !slices.Equal(command, readPod(t).Containers[0].Args) {
		t.Errorf("it runs %s: %v", line, err)
	}
}
