package models

import (
	"fmt"
	"sync"

	"github.com/tubular/tubular/models/onnx"
)

// A sessionKey names a run of a file's outputs by the first of them and their number.
type sessionKey struct {
	file, first string
	outputs     int
}

// A sessionSlot has its own lock, so that loading one network does not hold up the model's others.
type sessionSlot struct {
	sync.Mutex
	session *onnx.Session
}

// Session returns the session that computes a signature's outputs from one of the folder's ONNX files.
// The first call loads ONNX Runtime.
func (s *Store) Session(file string, signature onnx.Signature) (*onnx.Session, error) {
	if _, err := onnx.LoadRuntime(); err != nil {
		return nil, err
	}
	key := sessionKey{file, signature.Outputs[0].Name, len(signature.Outputs)}
	s.mutex.Lock()
	slot := s.sessions[key]
	if slot == nil {
		slot = new(sessionSlot)
		s.sessions[key] = slot
	}
	s.mutex.Unlock()
	slot.Lock()
	defer slot.Unlock()
	if slot.session == nil {
		var err error
		if slot.session, err = s.Device.NewSession(s.contents[file], signature); err != nil {
			return nil, s.cannotRun(file, err)
		}
	}
	return slot.session, nil
}

func (s *Store) checkNetwork(file string, signature onnx.Signature) error {
	if err := onnx.Check(s.contents[file], signature); err != nil {
		return s.cannotRun(file, err)
	}
	return nil
}

func (s *Store) cannotRun(file string, err error) error {
	return fmt.Errorf("%w cannot run %s: %w", onnx.ErrRuntime, s.Path(file), err)
}

// Close frees the sessions. Nothing may be using them.
func (s *Store) Close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, slot := range s.sessions {
		if slot.session != nil {
			slot.session.Close()
		}
	}
	clear(s.sessions)
}
