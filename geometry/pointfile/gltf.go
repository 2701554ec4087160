package pointfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/tubular/tubular/geometry/mesh"
)

// gltfStart matches JSON whose first key is one of glTF's.
var gltfStart = regexp.MustCompile(`^\s*\{\s*"(asset|accessors|animations|buffers|bufferViews|cameras|extensions\w*|extras|` +
	`images|materials|meshes|nodes|samplers|scenes?|skins|textures)"`)

// gltfParts are the members of a glTF document that place its vertices.
var gltfParts = []string{"asset", "scene", "scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers", "extensionsRequired"}

// unreadExtensions store the geometry in ways that are not read.
var unreadExtensions = map[string]string{
	"KHR_draco_mesh_compression": "is compressed with Draco",
	"EXT_meshopt_compression":    "is compressed with meshopt",
	"KHR_meshopt_compression":    "is compressed with meshopt",
	"EXT_mesh_gpu_instancing":    "uses GPU instances",
}

// The modes of a primitive that have faces.
const gltfTriangles, gltfStrip, gltfFan = 4, 5, 6

// gltfReader gathers the meshes of one scene, each where its node puts it.
type gltfReader struct {
	*collector
	faces    *polygons
	document jsonValue
	// chunk is the binary part of a .glb file.
	chunk   []byte
	buffers map[int][]byte
	// bufferBytes is the size of those that came from other files.
	bufferBytes int64
}

// readGLTF also takes JSON points that only begin as glTF does.
func readGLTF(in *bufio.Reader, options Options) (*Table, error) {
	text, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	document, err := parseMembers(text, gltfParts)
	if errors.Is(err, ErrTooLarge) {
		return nil, err
	}
	if err != nil || !document.get("asset").get("version").exists() || !document.get("meshes").exists() {
		return readJSON(bufio.NewReader(bytes.NewReader(text)), options)
	}
	return readScene(document, nil, options)
}

// isGLB looks at the version too, since a table's first heading may be glTF.
func isGLB(start []byte) bool { return startsWith("glTF\x01\x00", "glTF\x02\x00")(start) }

// readGLB reads a header of 12 bytes, and then chunks that each start with their length and type.
func readGLB(in *bufio.Reader, options Options) (*Table, error) {
	const headerBytes, chunkHeaderBytes = 12, 8
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, err
	}
	if data[4] == 1 {
		return nil, errors.New("this is glTF 1, which is not read; export it as glTF 2, STL or PLY")
	}
	chunks := map[string][]byte{}
	for rest := data[min(headerBytes, len(data)):]; len(rest) >= chunkHeaderBytes && len(chunks) < 2; {
		length, kind := int(binary.LittleEndian.Uint32(rest)), string(rest[4:chunkHeaderBytes])
		rest = rest[chunkHeaderBytes:]
		if length > len(rest) {
			return nil, errors.New("the glTF file has been cut short; copy it again")
		}
		chunks[kind], rest = rest[:length], rest[length:]
	}
	document, err := parseMembers(chunks["JSON"], gltfParts)
	if err != nil {
		return nil, fmt.Errorf("the JSON of the glTF file cannot be read (%w); export it again", err)
	}
	return readScene(document, chunks["BIN\x00"], options)
}

func readScene(document jsonValue, chunk []byte, options Options) (*Table, error) {
	for _, name := range document.get("extensionsRequired").list() {
		if how, unread := unreadExtensions[name.text()]; unread {
			return nil, unreadError(how)
		}
	}
	c, err := newCollector("gltf", xyz(), nil, options)
	if err != nil {
		return nil, err
	}
	g := &gltfReader{collector: c, faces: c.newPolygons(firstColumns(3)), document: document, chunk: chunk, buffers: map[int][]byte{}}
	if err := g.addNodes(); err != nil {
		return nil, err
	}
	// A file without nodes is a library of meshes.
	if !document.get("nodes").exists() {
		for _, unplaced := range document.get("meshes").list() {
			if err := g.addMesh(unplaced, identity); err != nil {
				return nil, err
			}
		}
	}
	return c.finishMesh(g.faces)
}

func unreadError(how string) error {
	return fmt.Errorf("this glTF file %s, which is not read; export it without that, or as STL or PLY", how)
}

func invalidGLTF(part string) error {
	return fmt.Errorf("the glTF file has %s; export it again", part)
}

// roots lists the nodes of the default scene or, without scenes, those that are no other's child.
func (g *gltfReader) roots() (roots []int) {
	if scenes := g.document.get("scenes"); scenes.exists() {
		for _, node := range scenes.at(g.document.get("scene").whole(0)).get("nodes").list() {
			roots = append(roots, node.whole(-1))
		}
		return roots
	}
	nodes, isChild := g.document.get("nodes").list(), map[int]bool{}
	for _, node := range nodes {
		for _, child := range node.get("children").list() {
			isChild[child.whole(-1)] = true
		}
	}
	return slices.DeleteFunc(firstColumns(len(nodes)), func(node int) bool { return isChild[node] })
}

func (g *gltfReader) addNodes() error {
	type visit struct {
		node   int
		parent placement
	}
	var queue []visit
	for _, root := range g.roots() {
		queue = append(queue, visit{root, identity})
	}
	for seen := map[int]bool{}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		node := g.document.get("nodes").at(next.node)
		if !node.exists() || seen[next.node] {
			return invalidGLTF("nodes that do not form a tree")
		}
		seen[next.node] = true
		if node.get("extensions").get("EXT_mesh_gpu_instancing").exists() {
			return unreadError(unreadExtensions["EXT_mesh_gpu_instancing"])
		}
		place := next.parent.times(placementOf(node))
		for _, child := range node.get("children").list() {
			queue = append(queue, visit{child.whole(-1), place})
		}
		// A skin's joints place its mesh, and its own node does not.
		if node.get("skin").exists() {
			place = identity
		}
		if number := node.get("mesh"); number.exists() {
			if err := g.addMesh(g.document.get("meshes").at(number.whole(-1)), place); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *gltfReader) addMesh(described jsonValue, place placement) error {
	if !described.exists() {
		return invalidGLTF("a node whose mesh is not there")
	}
	for _, primitive := range described.get("primitives").list() {
		positions, err := g.accessor(primitive.get("attributes").get("POSITION"), "VEC3", 3)
		if err != nil {
			return err
		}
		first := g.rows
		if err := g.admit(first + positions.count); err != nil {
			return err
		}
		for i := range positions.count {
			vertex := mesh.Vector{positions.at(i, 0), positions.at(i, 1), positions.at(i, 2)}
			if err := g.addPosition(place.apply(vertex, 1)); err != nil {
				return err
			}
		}
		if err := g.addFaces(primitive, first); err != nil {
			return err
		}
	}
	return nil
}

// addFaces adds those of the primitive whose vertices are the rows from first on.
func (g *gltfReader) addFaces(primitive jsonValue, first int) error {
	mode := primitive.get("mode").whole(gltfTriangles)
	if !g.faces.wanted() || mode < gltfTriangles || mode > gltfFan {
		return nil
	}
	count, vertex := g.rows-first, func(i int) int { return first + i }
	if number := primitive.get("indices"); number.exists() {
		indices, err := g.accessor(number, "SCALAR", 1)
		if err != nil {
			return err
		}
		count, vertex = indices.count, func(i int) int {
			if index := indices.at(i, 0); index >= 0 && index < float64(g.rows-first) {
				return first + int(index)
			}
			return -1
		}
	}
	for i := 2; i < count && g.faces.wanted(); i++ {
		switch {
		case mode == gltfFan:
			g.faces.add(vertex(0), vertex(i-1), vertex(i))
		case mode == gltfStrip || i%3 == 2:
			g.faces.add(vertex(i-2), vertex(i-1), vertex(i))
		}
	}
	return nil
}

// placement is an affine map: the images of the three axes, and of the origin.
type placement [4]mesh.Vector

var identity = placement{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

// apply maps a point, whose weight is 1, or a direction, whose weight is 0.
func (p placement) apply(v mesh.Vector, weight float64) mesh.Vector {
	return p[3].Times(weight).Plus(p[0].Times(v[0])).Plus(p[1].Times(v[1])).Plus(p[2].Times(v[2]))
}

func (p placement) times(q placement) placement {
	return placement{p.apply(q[0], 0), p.apply(q[1], 0), p.apply(q[2], 0), p.apply(q[3], 1)}
}

// placementOf reads a node's matrix, which is stored by columns, or its scale, then rotation, then translation.
func placementOf(node jsonValue) (p placement) {
	vector := func(key string, from int, absent float64) mesh.Vector {
		list := node.get(key)
		return mesh.Vector{list.at(from).number(absent), list.at(from + 1).number(absent), list.at(from + 2).number(absent)}
	}
	if node.get("matrix").exists() {
		return placement{vector("matrix", 0, 0), vector("matrix", 4, 0), vector("matrix", 8, 0), vector("matrix", 12, 0)}
	}
	// The quaternion (u, w) turns v to v + 2·u × (u × v + w·v) / (|u|² + w²).
	u, w := vector("rotation", 0, 0), node.get("rotation").at(3).number(1)
	for axis, scale := range vector("scale", 0, 1) {
		v := identity[axis].Times(scale)
		p[axis] = v.Plus(u.Cross(u.Cross(v).Plus(v.Times(w))).Times(2 / (u.Dot(u) + w*w)))
	}
	p[3] = vector("translation", 0, 0)
	return p
}
