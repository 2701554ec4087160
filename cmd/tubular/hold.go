package main

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/serve"
	"github.com/tubular/tubular/site"
)

// heldName is the name under which `hold` serves its model.
const heldName = "held"

// holdCommand keeps a model loaded for pytubular. It has no address that anyone else could reach.
func holdCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:    "hold MODEL",
		Short:  "Answer the API for one model, on sockets that are handed over through standard input, until that ends",
		Hidden: true,
		Args:   argumentCount(1, 1),
		RunE:   func(cmd *cobra.Command, args []string) error { return hold(cmd, args[0]) },
	}
	deviceFlag(cmd)
	return cmd
}

func hold(cmd *cobra.Command, name string) error {
	input, _ := net.FileConn(os.Stdin)
	parent, isSocket := input.(*net.UnixConn)
	if !isSocket {
		return errors.New("hold is for pytubular, and its standard input must be a socket; use 'tubular serve'")
	}
	defer parent.Close()
	model, err := openModel(cmd, name)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := models.Load(cmd.Context(), model); err != nil {
		return err
	}
	config := serve.Config{
		Models: map[string]models.Model{heldName: model},
		Device: model.Info().Device,
		Site:   site.Files(site.Server),
		Limits: serve.OwnerLimits(),
		Log:    slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	server, err := serve.New(config)
	if err != nil {
		return err
	}
	parallel.MakeRoom(config.Limits.Measuring.Running)
	err = server.Serve(cmd.Context(), handedSockets{parent})
	if errors.Is(err, errParentLeft) {
		return nil
	}
	return err
}

var errParentLeft = errors.New("standard input has ended")

// handedSockets is a listener whose connections come over another socket, each with one byte, which is sent back.
type handedSockets struct{ *net.UnixConn }

func (h handedSockets) Addr() net.Addr { return h.LocalAddr() }

func (h handedSockets) Accept() (net.Conn, error) {
	const descriptorBytes = 4
	receipt, rights := make([]byte, 1), make([]byte, unix.CmsgSpace(descriptorBytes))
	n, length, _, _, err := h.ReadMsgUnix(receipt, rights)
	if err != nil || n == 0 {
		exitSoon()
		return nil, errParentLeft
	}
	messages, err := unix.ParseSocketControlMessage(rights[:length])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("no socket was handed over; too many files may be open")
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, fmt.Errorf("no socket was handed over: %w", err)
	}
	file := os.NewFile(uintptr(descriptors[0]), "connection")
	defer file.Close()
	// A parent that has left shows in the next read.
	_, _ = h.Write(receipt)
	return net.FileConn(file)
}
