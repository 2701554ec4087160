package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/models/onnx"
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
	sessions map[sessionKey]*sessionSlot
	prepared *riemann.Mixture
	start    atomic.Pointer[riemann.Start]
	prior    *Model
}

// A sessionKey names a run of a file's outputs by the first of them and their number.
type sessionKey struct {
	file, first string
	outputs     int
}

// A sessionSlot has its own lock, so that loading one network does not hold up the model's others.
type sessionSlot struct {
	sync.Mutex
	session *Session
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
	return &Model{Manifest: manifest, Device: CPU, contents: files, sessions: map[sessionKey]*sessionSlot{}}
}

func (m *Model) path(file string) string { return filepath.Join(m.place, file) }

// File returns the contents of one of the model's files, which must not be changed.
func (m *Model) File(name string) []byte { return m.contents[name] }

// session returns the session that computes a signature's outputs from one of the model's ONNX files.
func (m *Model) session(file string, signature Signature) (*Session, error) {
	if _, err := LoadRuntime(); err != nil {
		return nil, err
	}
	key := sessionKey{file, signature.Outputs[0].Name, len(signature.Outputs)}
	m.mutex.Lock()
	slot := m.sessions[key]
	if slot == nil {
		slot = new(sessionSlot)
		m.sessions[key] = slot
	}
	m.mutex.Unlock()
	slot.Lock()
	defer slot.Unlock()
	if slot.session == nil {
		var err error
		if slot.session, err = m.Device.NewSession(m.contents[file], signature); err != nil {
			return nil, m.cannotRun(file, err)
		}
	}
	return slot.session, nil
}

// Load loads the networks that sample and encode, and tries them on one sample, so that a server
// finds a faulty folder when it starts.
func (m *Model) Load(ctx context.Context) error {
	sampler, err := m.NewSampler(Request{})
	if err != nil {
		return err
	}
	sample, err := sampler.Sample(ctx, 0, 1)
	if err == nil {
		err = checkFinite(sample)
	}
	if err == nil && m.Autoencoder != nil {
		_, err = m.Encode(sample)
	}
	if err != nil {
		return fmt.Errorf("the trial of %s failed: %w", m.Name, err)
	}
	// The outputs that only densities need are slow to load, so they are just looked for.
	if m.Autoencoder != nil {
		err = m.checkFile(DecoderFile, m.Autoencoder.DecoderSignature(m.Dimension))
	}
	if r := cmp.Or(m.Prior, &m.Manifest).Riemannian; r != nil && err == nil {
		err = m.checkFile(CorrectionFile, CorrectionSignature(r.chart().Standard().Width()))
	}
	return err
}

func (m *Model) checkFile(file string, signature Signature) error {
	if err := onnx.Check(m.contents[file], signature); err != nil {
		return m.cannotRun(file, err)
	}
	return nil
}

func (m *Model) cannotRun(file string, err error) error {
	return fmt.Errorf("%w cannot run %s: %w", ErrRuntime, m.path(file), err)
}

// Close frees the model's sessions. Nothing may be using them.
func (m *Model) Close() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, slot := range m.sessions {
		if slot.session != nil {
			slot.session.Close()
		}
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
