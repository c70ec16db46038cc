package naming

import (
	"encoding/json"
	"testing"
)

func TestNamesFollowLabelsInJSON(t *testing.T) {
	names := Names{"1": `<tea> "green"`, "2": "jam"}
	for plain, want := range map[string]string{
		`{"z":1.50,"next":[{"item":"1","p":1e-300},{"item":"9"}],"a":"{"}`: `{"z":1.50,"next":[{"item":"1","name":"<tea> \"green\"","p":1e-300},{"item":"9","name":null}],"a":"{"}`,
		`{"items":3,"x":{"items":["2","{"]},"y":{},"z":[[{}]]}`:            `{"items":3,"x":{"items":["2","{"],"names":["jam",null]},"y":{},"z":[[{}]]}`,
		`{"samples":[["2--2"],[]]}`:                                        `{"samples":[["2--2"],[]],"names":[["jam--jam"],[]]}`,
		`{"subset":[1],"items":null}`:                                      `{"subset":[1],"items":null}`,
	} {
		if got, err := names.JSON(json.RawMessage(plain)); err != nil || string(got) != want+"\n" {
			t.Errorf("%s gives %s%v", plain, got, err)
		}
		if got, err := Names(nil).JSON(json.RawMessage(plain)); err != nil || string(got) != plain+"\n" {
			t.Errorf("without names, %s gives %s%v", plain, got, err)
		}
	}
}
