package main

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/serve"
	"github.com/tubular/tubular/site"
)

// serveReport is what `serve` prints once it is listening.
type serveReport struct {
	URL    string   `json:"url"`
	Models []string `json:"models"`
}

func serveCommand() *cobra.Command {
	var address, folder string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the site, and samples and radii over HTTP",
		Long: "Serve the site and the API, with the ready-trained models and each model folder in --models under its\n" +
			"folder's name. Any address but loopback needs a secret in TUBULAR_TOKEN, which clients send as a bearer token.",
		Example: "  tubular serve\n  curl localhost:8080/v1/models",
		Args:    argumentCount(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return runServe(cmd, address, folder) },
	}
	cmd.Flags().StringVar(&address, "addr", "127.0.0.1:8080", "the `HOST:PORT` to listen on; port 0 takes any free one")
	cmd.Flags().StringVar(&folder, "models", ".", "a `DIR` that holds model folders, or is one")
	return cmd
}

func runServe(cmd *cobra.Command, address, folder string) error {
	config := serve.Config{
		Site:   site.Files(),
		Token:  strings.TrimSpace(os.Getenv("TUBULAR_TOKEN")),
		Limits: serve.DefaultLimits(),
		Log:    slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
	}
	listener, err := serve.Listen(address, config.Token)
	if err != nil {
		return err
	}
	defer listener.Close()
	config.Models, err = serve.OpenModels(folder, func(err error) { notify(cmd, "not served: %v", err) })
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
	summary := serveReport{URL: "http://" + listener.Addr().String(), Models: slices.Sorted(maps.Keys(config.Models))}
	if err := report(cmd, summary, func(w io.Writer) {
		fmt.Fprintf(w, "site and API\t%s\nmodels\t%s\n", summary.URL, strings.Join(summary.Models, ", "))
	}); err != nil {
		return err
	}
	return server.Serve(cmd.Context(), listener)
}
