package full

type Conditioning = conditioning

var NewResolution = newResolution
