package choice

// A Loss takes the place of the negative log-likelihood of one request. It reads
// the log-probabilities of any sets of the candidates, and tells p its derivative
// with respect to each. The likelihood itself is
//
//	func(r choice.Request, p choice.Probabilities) float64 {
//		p.AddGradient(r.Chosen(), -1)
//		return -p.Log(r.Chosen())
//	}
//
// It is called from several goroutines, and must give the same answer each time.
// losstest.CheckRequests tests its gradient.
type Loss func(r Request, p Probabilities) float64

// Probabilities are those of the model for one request, and are valid during one
// call of a Loss. A set is a list of distinct places among the request's candidates.
type Probabilities interface {
	// Log returns log P(set | candidates). Under kdpp it is also given the set's size.
	Log(set []int) float64
	// AddGradient takes c, the derivative of the loss with respect to Log(set).
	AddGradient(set []int, c float64)
}
