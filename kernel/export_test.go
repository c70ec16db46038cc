package kernel

const MaxConnectedNodes = maxConnectedNodes
