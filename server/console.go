package server

import (
	"io/fs"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"sluice/internal/base/fault"
	"sluice/web"
)

// assetsFolder holds the console's files whose names contain a hash of their content.
const assetsFolder = "assets/"

// serveConsole answers what no route does. An address that is not a file is one of the console's views.
func (s *Server) serveConsole(c *gin.Context) {
	method := c.Request.Method
	name := strings.TrimPrefix(c.Request.URL.Path, "/")
	files := web.Files()
	info, err := fs.Stat(files, name)
	isFile := err == nil && !info.IsDir()
	isAsset := strings.HasPrefix(name, assetsFolder)
	if method != http.MethodGet && method != http.MethodHead || strings.HasPrefix(name, "api/") || isGatewayRequest(c) ||
		isAsset && !isFile {
		s.fail(c, fault.NotFound.New("there is no route %s %s", method, c.Request.URL.Path))
		return
	}
	c.Set(readsOnlyKey, true)
	if isAsset {
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	}
	if !isFile {
		name = "index.html"
	}
	c.Status(http.StatusOK)
	http.ServeFileFS(c.Writer, c.Request, files, name)
}
