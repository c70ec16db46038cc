package model

func (m *Model) LogSizeLaw(largest int) []float64 { return m.logSizeLaw(largest) }
