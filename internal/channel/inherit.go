package channel

import "reflect"

// Inherit gives o each option that it lacks and weaker has. An option is taken
// whole: the params of one approved template are of no use to another.
func (o *Options) Inherit(weaker *Options) {
	to, from := reflect.ValueOf(o).Elem(), reflect.ValueOf(weaker).Elem()
	for i := range to.NumField() {
		if !from.Field(i).IsZero() {
			inheritFields(to.Field(i), from.Field(i))
		}
	}
}

func inheritFields(to, from reflect.Value) {
	for i := range to.NumField() {
		if to.Type().Field(i).Anonymous {
			inheritFields(to.Field(i), from.Field(i))
		} else if to.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
}
