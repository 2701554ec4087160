package models

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/tubular/tubular/diffusion/riemann"
)

// A Model is a model folder whose checksums have been verified. It loads ONNX Runtime when it
// first needs a network. Several goroutines may use it at once.
type Model struct {
	Manifest
	// Name is the folder's name.
	Name string
	// Digest is the SHA-256 of model.json, which holds those of the other files.
	Digest string
	// Device runs the networks. It is the CPU, unless it is set before the first of them is used.
	Device Device

	place    string
	contents map[string][]byte
	mutex    sync.Mutex
	sessions map[sessionKey]*Session
	prepared *riemann.Mixture
	prior    *Model
}

// A sessionKey names a run of a file's outputs by the first of them and their number.
type sessionKey struct {
	file, first string
	outputs     int
}

// Open opens a model folder or, where there is no such folder, the ready-trained model of that name.
func Open(name string) (*Model, error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return OpenFolder(name)
	case isReady(name):
		return OpenReady(name)
	case err == nil:
		return nil, fmt.Errorf("%s is a file, and a model is a folder that 'tubular train' wrote", name)
	}
	return nil, fmt.Errorf("there is no model folder %s; 'tubular models' lists the ready-trained ones", name)
}

// OpenFolder opens the model in a folder.
func OpenFolder(dir string) (*Model, error) {
	if !exists(filepath.Join(dir, ManifestFile)) {
		if exists(filepath.Join(dir, draftFolder)) {
			return nil, fmt.Errorf("%s has not finished training; run the same 'tubular train' again to go on", dir)
		}
		return nil, fmt.Errorf("%s is not a model: it has no %s", dir, ManifestFile)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return load(os.DirFS(dir), filepath.Base(absolute), dir)
}

// InMemory is a model whose folder is not written yet.
func InMemory(manifest Manifest, files map[string][]byte) *Model {
	return &Model{Manifest: manifest, Device: CPU, contents: files, sessions: map[sessionKey]*Session{}}
}

func (m *Model) path(file string) string { return filepath.Join(m.place, file) }

// File returns the contents of one of the model's files, which must not be changed.
func (m *Model) File(name string) []byte { return m.contents[name] }

// session returns the session that computes a signature's outputs from one of the model's ONNX files.
func (m *Model) session(file string, signature Signature) (*Session, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	key := sessionKey{file, signature.Outputs[0].Name, len(signature.Outputs)}
	if m.sessions[key] == nil {
		if _, err := LoadRuntime(); err != nil {
			return nil, err
		}
		session, err := m.Device.NewSession(m.contents[file], signature)
		if err != nil {
			return nil, fmt.Errorf("cannot run %s: %w", m.path(file), err)
		}
		m.sessions[key] = session
	}
	return m.sessions[key], nil
}

// Load loads the model's networks and tries them on one sample, so that a server finds a faulty
// folder when it starts.
func (m *Model) Load(ctx context.Context) error {
	sampler, err := m.NewSampler(Request{})
	if err != nil {
		return err
	}
	sample, err := sampler.Sample(ctx, 0, 1)
	if err == nil && m.Autoencoder != nil {
		_, err = m.Encode(sample)
	}
	return err
}

// Close frees the model's sessions. Nothing may be using them.
func (m *Model) Close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, session := range m.sessions {
		session.Close()
	}
	clear(m.sessions)
	if m.prior != nil {
		m.prior.Close()
	}
}

func checksum(contents []byte) string {
	sum := sha256.Sum256(contents)
	return hex.EncodeToString(sum[:])
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
