package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/serve"
	"github.com/tubular/tubular/site"
)

const tokenVariable = "TUBULAR_TOKEN"

// serveReport is what `serve` prints once it is listening.
type serveReport struct {
	URL      string   `json:"url"`
	Models   []string `json:"models"`
	Provider string   `json:"provider"`
}

func serveCommand() *cobra.Command {
	var address, folder string
	var config serve.Config
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the site, and models and measurements over HTTP",
		Long: "Serve the site and the API, with the ready-trained models and each model folder in --models under its\n" +
			"folder's name. Any address but loopback needs either a secret in " + tokenVariable + ", which clients send as a\n" +
			"bearer token, or --public.",
		Example: "  tubular serve\n  curl localhost:8080/v1/models\n" +
			"  tubular serve --public --allow-host api.example.org --trust-proxy 127.0.0.1",
		Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := completeServeConfig(cmd, &config); err != nil {
				return err
			}
			return runServe(cmd, config, address, folder)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "addr", "127.0.0.1:8080", "the `HOST:PORT` to listen on; port 0 takes any free one")
	flags.StringVar(&folder, "models", ".", "a `DIR` that holds model folders, or is one")
	flags.BoolVar(&config.Public, "public", false, "limit each client's requests, and allow any address with no token")
	flags.Float64Var(&config.Rate, "rate", serve.DefaultRate, "requests a second for each client, where clients are limited")
	flags.StringSliceVar(&config.Hosts, "allow-host", nil, "a public `NAME` to answer to; with no token, clients are then limited")
	flags.StringSliceVar(&config.Proxies, "trust-proxy", nil,
		"the `ADDRESS` or CIDR range of a proxy whose X-Forwarded-For is believed")
	flags.StringSliceVar(&config.Origins, "allow-origin", nil,
		"an `ORIGIN`, such as https://example.org, whose pages may call the API")
	flags.DurationVar(&config.Drain, "drain", 0, "a `TIME`, such as 10s, to go on answering after SIGTERM while /readyz gives 503")
	deviceFlag(cmd)
	return cmd
}

// completeServeConfig checks what the flags have set, and adds the rest.
func completeServeConfig(cmd *cobra.Command, config *serve.Config) error {
	config.Token = strings.TrimSpace(os.Getenv(tokenVariable))
	switch {
	case !(config.Rate >= 0.001 && config.Rate <= 1e6):
		return errors.New("--rate must be from 0.001 to 1000000 requests a second")
	case cmd.Flags().Changed("rate") && !config.LimitsClients():
		return errors.New("--rate has no effect unless clients are limited; add --public")
	case config.Drain < 0:
		return errors.New("--drain cannot be negative; give a time such as 10s")
	}
	config.Site, config.Limits = site.Files(site.Server), serve.DefaultLimits()
	config.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	if isTerminal(cmd.ErrOrStderr()) {
		config.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	}
	return nil
}

func runServe(cmd *cobra.Command, config serve.Config, address, folder string) error {
	listener, err := config.Listen(address)
	if err != nil {
		return err
	}
	defer listener.Close()
	if config.Device, err = openDevice(cmd); err != nil {
		return err
	}
	warn := func(err error) { config.Log.Warn("a model is not served", "error", err) }
	config.Models, err = serve.OpenModels(cmd.Context(), folder, config.Device, warn)
	if err != nil {
		return err
	}
	for _, m := range config.Models {
		defer m.Close()
	}
	server, err := serve.New(config)
	if err != nil {
		return err
	}
	provider := config.Device.Best()
	if config.Device == onnx.Auto && provider == onnx.CPU {
		config.Log.Info("using the CPU", "cuda", onnx.CUDA.Usable(), "webgpu", whyNotWebGPU())
	}
	url, names := "http://"+listener.Addr().String(), slices.Sorted(maps.Keys(config.Models))
	err = report(cmd, serveReport{url, names, provider.Name}, func(w io.Writer) {
		fmt.Fprintf(w, "site and API\t%s\nmodels\t%s\n", url, strings.Join(names, ", "))
		fmt.Fprintf(w, "provider\t%s\nopen to\t%s\n", provider.Name, audience(config.Access))
	})
	if err != nil {
		return err
	}
	parallel.MakeRoom(config.Limits.Measuring.Running)
	return server.Serve(cmd.Context(), listener)
}

func audience(access serve.Access) string {
	limit := fmt.Sprintf(", at %g requests a second for each client", access.Rate)
	switch {
	case access.Token != "" && access.LimitsClients():
		return "those who have the token" + limit
	case access.Token != "":
		return "those who have the token"
	case access.LimitsClients():
		return "anyone who can reach it" + limit
	}
	return "this machine"
}
