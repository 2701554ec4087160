package serve

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/models"
)

// DistanceRequest is the body of POST /v1/distance.
type DistanceRequest struct {
	A        Upload `json:"a" doc:"One cloud."`
	B        Upload `json:"b" doc:"The other."`
	Order    *int   `json:"order,omitempty" min:"1" max:"2" doc:"1 for W1, the default, or 2 for W2 (not its square)."`
	Manifold string `json:"manifold,omitempty" doc:"The space that the rows are points of, such as s2 or e3,so3. Distances are then geodesic."`
	Angles   string `json:"angles,omitempty" enum:"latlon,degrees,radians" doc:"How the rows write angles."`
	Picking
}

// DistanceResponse answers a DistanceRequest with the JSON of `tubular distance`.
type DistanceResponse struct {
	transport.Report
}

var spaceFlagsAsFields = strings.NewReplacer("--manifold", "manifold", "--angles", "angles")

func distance(c *call, request *DistanceRequest) (job, error) {
	// A pair of points costs so much, and so much more for each coordinate. Its stored cost is a sixth of a held value.
	const eachPair, eachNumber, pairsAValue = 1e-7, 3e-8, 6
	pair := schema.Pair{Names: [2]string{"a", "b"}}
	for k, upload := range []Upload{request.A, request.B} {
		table, err := c.readToMeasure(upload, pair.Names[k], request.Columns)
		if err != nil {
			return job{}, err
		}
		pair.Tables[k] = table
	}
	matched, err := pair.Match(request.Manifold, request.Angles)
	if err != nil {
		return job{}, invalid("", "%s", spaceFlagsAsFields.Replace(flagsAsFields.Replace(err.Error())))
	}
	a, b := matched.Points[0], matched.Points[1]
	eachRow := models.Cost(a.Len()) * (eachPair + eachNumber*models.Cost(a.Dim))
	if err := checkCount("b", b.Len(), int(c.limits.Cost/eachRow)); err != nil {
		return job{}, err
	}
	order := *cmp.Or(request.Order, new(1))
	work := func(ctx context.Context) (answer, error) {
		report, err := transport.Compare(ctx, matched.Space, a, b, order, nil)
		if err != nil {
			return answer{}, blameClient(err, http.StatusUnprocessableEntity, "unmeasurable", "")
		}
		return answer{json: DistanceResponse{report}}, nil
	}
	each := price{work: eachRow, values: a.Dim + min(a.Len(), transport.StoredCosts/b.Len())/pairsAValue}
	return job{cost: each.of(b.Len(), b.Len()), long: true, work: work}, nil
}
