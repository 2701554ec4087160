// Package onnx runs networks through ONNX Runtime, on the CPU or a GPU, in batches of rows.
//
// # Batches
//
// Calls that wait for the same network are merged, since the noise level is an input of each row. No timer waits for a
// batch to fill. Calls fill it in turns of 32 rows, so a small request need not wait for a large one's end. On the CPU
// each core runs batches of up to 256 rows, padded to a multiple of 16, which makes a row's answer the same to the bit
// in any company. If a batch fails, its parts are run again apart.
//
// # GPUs
//
// Under auto, calls that the CPU ends within a millisecond stay there. Once a network's longer calls have taken two
// seconds, the GPU is opened in the background, and is given rows that the CPU has just answered. It must agree within
// 0.001 and be 1.5 times as fast. If it ever fails a call, the CPU takes the network back. A discrete card is preferred
// to an integrated one, and either to a software adapter.
//
// A flat model's plan runs as one graph, so its particles are copied to the card and back once. Random numbers,
// mixtures and measuring stay on the CPU. Batches have up to 32,768 rows, padded to a power of two, and no tensor
// passes 32 MiB. cuDNN keeps a convolution's plan only for the last size of batch, so such a network has a session for
// each of a few sizes. TF32 is off, and NVIDIA_TF32_OVERRIDE is set to 0, since a convolution would otherwise retry
// with it. WebGPU lets a card's sines be wrong by 0.0005.
package onnx
