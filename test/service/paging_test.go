package service

import (
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

// lists gives the GET routes of our own API that say that they list, or whose answers look like lists.
func lists() map[string]*openapi3.Operation {
	found := map[string]*openapi3.Operation{}
	for path, item := range must(openapi3.NewLoader().LoadFromFile("../../docs/openapi.json")).Paths.Map() {
		// That is a reference, fixed in the build.
		if route, ours := strings.CutPrefix(path, "/api/v1/"); ours && item.Get != nil && route != "connectors" {
			body := answerSchema(item.Get)
			if strings.HasPrefix(item.Get.OperationID, "list") || strings.HasPrefix(item.Get.Summary, "List ") || body.Type.Is("array") ||
				body.Properties["items"] != nil {
				found[route] = item.Get
			}
		}
	}
	return found
}

func answerSchema(operation *openapi3.Operation) *openapi3.Schema {
	if ok := operation.Responses.Status(200); ok != nil && ok.Value.Content["application/json"] != nil {
		return ok.Value.Content["application/json"].Schema.Value
	}
	return &openapi3.Schema{}
}

func TestEveryListHasPages(t *testing.T) {
	s := serve(t, storeAt(t, 6))
	s.execute("CREATE TABLE a (n INT) WITH ('connector' = 'blackhole'); CREATE TABLE b (n INT) WITH ('connector' = 'blackhole'); " +
		"CREATE DATABASE more")
	// What a path's parameter is filled with, by the word before it.
	known := map[string]string{
		"catalogs":   "default_catalog",
		"databases":  "default_database",
		"workspaces": "default",
		"jobs":       strings.TrimPrefix(s.jobsByName()["nightly"], "jobs/"),
		"runs":       s.expect(200, "GET jobs", nil).get("items").([]any)[0].(object)["run"].(string),
		"webhooks":   s.expect(200, "GET webhooks", nil).Items[0].ID,
		"tables":     s.expect(200, "GET tables", nil).Items[0].ID,
	}
	walked := 0
	for route, operation := range lists() {
		body := answerSchema(operation)
		if operation.Parameters.GetByInAndName("query", "limit") == nil || operation.Parameters.GetByInAndName("query", "cursor") == nil ||
			body.Properties["items"] == nil || body.Properties["next"] == nil {
			t.Errorf("GET %s is a list, and must take api.Paging and give a api.Page", route)
			continue
		}
		words := strings.Split(route, "/")
		for i, word := range words {
			if strings.HasPrefix(word, "{") && known[words[i-1]] != "" {
				words[i] = known[words[i-1]]
			}
		}
		route = "GET " + strings.Join(words, "/")
		if strings.Contains(route, "{") {
			continue // Such as a cluster's jobs, which only Flink can list.
		}
		s.expect(400, route+"?limit=1001", nil)
		s.expect(400, route+"?cursor=*", nil)
		whole := s.expect(200, route+"?limit=1000", nil).get("items").([]any)
		paged := []any{}
		size := max(1, len(whole)/5)
		for cursor, more := "", true; more; more = cursor != "" {
			page := s.expect(200, route+"?limit="+strconv.Itoa(size)+"&cursor="+url.QueryEscape(cursor), nil)
			items := page.get("items").([]any)
			paged = append(paged, items...)
			cursor = page.Next
			if len(items) > size || len(paged) > len(whole) {
				t.Fatalf("%s gives %d items in a page of %d, and %d of %d in all", route, len(items), size, len(paged), len(whole))
			}
		}
		equal(t, paged, whole)
		if len(whole) > 1 {
			walked++
		}
	}
	if walked < 8 {
		t.Fatalf("only %d lists had several pages", walked)
	}
}
