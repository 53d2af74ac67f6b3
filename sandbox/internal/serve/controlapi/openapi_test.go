package controlapi

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3gen"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

var update = flag.Bool("update", false, "write openapi.json from the routes")

func TestOpenAPIIsTrueToTheRoutes(t *testing.T) {
	spec := describe(t)
	want, err := json.MarshalIndent(spec, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile("openapi.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(openAPI) != string(want) {
		t.Fatal("openapi.json is stale: run `go test ./sandbox/internal/serve/controlapi -update`")
	}
	loaded, err := openapi3.NewLoader().LoadFromData(want)
	if err == nil {
		err = loaded.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

var parameterHelp = map[string]string{
	"namespace": "The namespace, if not the default one.",
	"limit":     "The most items to return: 100 by default, 100000 at most.",
	"after":     "The id of an item. Only what follows it counts.",
	"order":     "oldest (the default) or newest.",
	"api":       "bob or c2c.",
	"key":       "An idempotency key.",
	"status":    "A payment's status; for requests, an HTTP status such as 409 or a class such as 5xx.",
	"state":     "The state of an item.",
	"q":         "Text to look for, in any letter case.",
	"wait":      "How long to wait for an item, such as 10s.",
	"to":        "The URL that the forwarder sends to.",
	"drain":     "How long to wait until no webhook is due or under way, such as 10s.",
	"payment":   "Payment ids, separated by commas.",
	"event":     "A webhook event, such as transaction.paid.",
	"strict":    "true fails on warnings too.",
	"ignore":    "Finding ids to mute, separated by commas.",
	"baseline":  "API:PAYMENTS:KEYS from a run without faults, separated by commas.",
	"since":     "Leave out the requests up to this one, as after does for the verdict.",
	"request":   "Only the operations that hold one of these requests, or the payment that it shows.",
}

func describe(t *testing.T) *openapi3.T {
	spec := &openapi3.T{
		OpenAPI: "3.0.3",
		Info: &openapi3.Info{
			Title: "paysandbox control API", Version: "1",
			Description: "Bodies may be JSON or YAML, whatever their Content-Type. The bearer token is needed only with --admin-token.",
		},
		Servers:  openapi3.Servers{{URL: Prefix}},
		Security: openapi3.SecurityRequirements{{}, {"adminToken": {}}},
		Components: &openapi3.Components{Schemas: openapi3.Schemas{}, SecuritySchemes: openapi3.SecuritySchemes{
			"adminToken": {Value: openapi3.NewSecurityScheme().WithType("http").WithScheme("bearer")},
		}},
	}
	content := func(mediaType string, value any) openapi3.Content {
		return openapi3.NewContentWithSchemaRef(schemaOf(t, spec, reflect.TypeOf(value)), []string{mediaType})
	}
	// Bob's own code serves this one, since it needs no token and is open to any origin.
	cardTokens := Route{Method: http.MethodPost, Path: "/bob/card-tokens", summary: "Mint a card token for a Bob tokenization session",
		body: control.Card{}, answer: control.CardToken{}, created: true, public: true, global: true}
	for _, route := range append(Routes(), cardTokens) {
		operation := openapi3.NewOperation()
		operation.Summary, operation.Responses = route.summary, openapi3.NewResponses()
		if route.public {
			operation.Security = openapi3.NewSecurityRequirements()
		}
		if name := regexp.MustCompile(`\{(\w+)\}`).FindStringSubmatch(route.Path); name != nil {
			operation.AddParameter(openapi3.NewPathParameter(name[1]).WithSchema(openapi3.NewStringSchema()))
		}
		query := route.query
		if !route.global {
			query = append([]string{"namespace"}, query...)
		}
		for _, name := range query {
			if parameterHelp[name] == "" {
				t.Errorf("the parameter %s has no description", name)
			}
			operation.AddParameter(openapi3.NewQueryParameter(name).WithDescription(parameterHelp[name]).WithSchema(openapi3.NewStringSchema()))
		}
		if route.body != nil {
			operation.RequestBody = &openapi3.RequestBodyRef{Value: openapi3.NewRequestBody().WithContent(content("application/json", route.body))}
		}
		success := openapi3.NewResponse().WithDescription(http.StatusText(route.success()))
		if route.answer != nil {
			success.WithContent(content("application/json", route.answer))
		}
		operation.Responses.Set(strconv.Itoa(route.success()), &openapi3.ResponseRef{Value: success})
		operation.Responses.Set("default", &openapi3.ResponseRef{
			Value: openapi3.NewResponse().WithDescription("A refusal").WithContent(content("application/problem+json", control.Problem{})),
		})
		spec.AddOperation(route.Path, route.Method, operation)
	}
	return spec
}

// schemaOf returns a type's schema. A struct of the control package becomes a component.
func schemaOf(t *testing.T, spec *openapi3.T, of reflect.Type) *openapi3.SchemaRef {
	if strings.HasPrefix(of.Name(), "List[") {
		items := openapi3.NewArraySchema()
		items.Items = schemaOf(t, spec, of.Field(0).Type.Elem())
		return openapi3.NewObjectSchema().WithProperty("items", items).WithProperty("total", openapi3.NewIntegerSchema()).
			WithRequired([]string{"items", "total"}).NewRef()
	}
	schema, err := openapi3gen.NewSchemaRefForValue(reflect.Zero(of).Interface(), nil, openapi3gen.SchemaCustomizer(customize))
	if err != nil {
		t.Fatal(err)
	}
	if of.PkgPath() != reflect.TypeFor[control.Rule]().PkgPath() {
		return schema
	}
	spec.Components.Schemas[of.Name()] = schema
	return openapi3.NewSchemaRef("#/components/schemas/"+of.Name(), schema.Value)
}

// customize describes the types that marshal themselves, and closes each struct so that a live
// answer with a field too many or too few fails to validate.
func customize(_ string, of reflect.Type, _ reflect.StructTag, schema *openapi3.Schema) error {
	switch of {
	case reflect.TypeFor[control.Duration]():
		*schema = openapi3.Schema{Type: &openapi3.Types{"string"}, Description: "A duration, such as 500ms or 61m."}
	case reflect.TypeFor[control.Lag]():
		*schema = openapi3.Schema{Type: &openapi3.Types{"string"}, Description: "A duration, or retry."}
	case reflect.TypeFor[control.Steps]():
		*schema = *openapi3.NewArraySchema().WithItems(openapi3.NewStringSchema())
	case reflect.TypeFor[control.Times]():
		*schema = *openapi3.NewOneOfSchema(openapi3.NewIntegerSchema().WithMin(1), openapi3.NewStringSchema().WithEnum("always"))
	}
	if len(schema.Properties) > 0 {
		schema.WithoutAdditionalProperties()
		for _, field := range reflect.VisibleFields(of) {
			if tag := field.Tag.Get("json"); tag != "" && !strings.Contains(tag, ",omit") {
				schema.Required = append(schema.Required, tag)
			}
		}
	}
	return nil
}
