package structured

const MaxConnectedNodes = maxConnectedNodes
