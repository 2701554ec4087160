package trainer

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
)

// A Checkpoint is all that a run needs to go on.
type Checkpoint struct {
	// Recipe identifies the data and settings, so that no other run takes this one up.
	Recipe  string
	Seed    uint64
	Step    int
	Seconds float64
	// Loss is a moving average of the training loss.
	Loss float64
	// State holds the weights, their average and the optimiser's moments.
	State Weights
	// Best holds the averaged weights of step BestStep, the last whose validation loss, BestLoss,
	// was within the job's slack of LowestLoss.
	Best                 Weights
	BestStep             int
	BestLoss, LowestLoss float64
	// Validated is the twentieth of the budget in which the last validation fell.
	Validated int
	// Curve has the losses at each validation so far.
	Curve []Losses
	// Finest is the lowest noise level that a denoiser was built for. It can depend on what there
	// was time to measure, so a resumed run takes it from here.
	Finest float64
	// Trials is the effort that went into an rdm model's mixture, which a resumed run must repeat.
	Trials int
	// Earlier is the finished stage before this one, or nil. Its Recipe covers that stage alone.
	Earlier *Checkpoint
}

// Losses are those of one step. Training is a moving average, and Validation is −∞ without held-out data.
type Losses struct {
	Step                 int
	Training, Validation float64
}

const checkpointMagic = "tubular checkpoint 1\n"

// Encode gives a checkpoint's file: a line that names the format, the checkpoint as a gob, and
// the SHA-256 of both.
func (c *Checkpoint) Encode() ([]byte, error) {
	file := bytes.NewBufferString(checkpointMagic)
	if err := gob.NewEncoder(file).Encode(c); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(file.Bytes())
	return append(file.Bytes(), sum[:]...), nil
}

// ReadCheckpoint reads a file that Encode made.
func ReadCheckpoint(path string) (*Checkpoint, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	checkpoint, err := decodeCheckpoint(file)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return checkpoint, nil
}

func decodeCheckpoint(file []byte) (*Checkpoint, error) {
	end := len(file) - sha256.Size
	if end < len(checkpointMagic) || sha256.Sum256(file[:end]) != [sha256.Size]byte(file[end:]) {
		return nil, errors.New("is damaged: its checksum is wrong")
	}
	body, found := bytes.CutPrefix(file[:end], []byte(checkpointMagic))
	if !found {
		return nil, errors.New("was written by a newer Tubular")
	}
	var checkpoint Checkpoint
	if err := gob.NewDecoder(bytes.NewReader(body)).Decode(&checkpoint); err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	return &checkpoint, nil
}
