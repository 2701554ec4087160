package serve

import (
	"net/http"
	"sync"
	"testing"

	"github.com/tubular/tubular/internal/testgpu"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

func TestALostGPUFailsRequestsAndProbes(t *testing.T) {
	if onnx.WebGPU.Lost() != nil {
		t.Skip("a process can lose its GPU only once")
	}
	driver, unplug := testgpu.Card(t)
	t.Setenv(testgpu.DriversVariable, driver)
	model := must(models.OpenReady("doughnut"))
	defer model.Close()
	model.Info().Device = must(onnx.OpenDevice("webgpu"))
	s := newServer(t, func(c *Config) { c.Device, c.Models = onnx.WebGPU, map[string]models.Model{"doughnut": model} })
	if answer := post(s, "doughnut/sample", `{"n": 2}`); answer.Code != http.StatusOK {
		t.Fatalf("before the loss: %d %s", answer.Code, answer.Body)
	}
	if got := decode[Health](t, ask(s, "GET /readyz", nil)); got != (Health{Status: "ready", Provider: "webgpu"}) {
		t.Errorf("before the loss: %+v", got)
	}
	unplug()
	var clients sync.WaitGroup
	for _, body := range []string{`{"n": 2}`, `{"n": 2}`, `{"n": 40}`, `{"n": 2, "sampler": "ddim"}`} {
		clients.Go(func() {
			if answer := post(s, "doughnut/sample", body); answer.Code != http.StatusServiceUnavailable {
				t.Errorf("%s after the loss: %d %s", body, answer.Code, answer.Body)
			}
		})
	}
	clients.Wait()
	for route, want := range map[string]int{"/readyz": 503, "/healthz": 503, "/v1/models": 200} {
		if answer := ask(s, "GET "+route, nil); answer.Code != want {
			t.Errorf("%s after the loss: %d %s", route, answer.Code, answer.Body)
		}
	}
}
