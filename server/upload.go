package server

import "sluice/sqlgateway"

func (c *call) addJar(in sqlgateway.JarUpload) error {
	content, err := c.readBody(c.server.config.Limits.Jar, "limits.jar")
	if err != nil {
		return err
	}
	added, err := c.workspace.AddJar(c.Request.Context(), in, content)
	if err == nil {
		c.PureJSON(c.route.Status, added)
	}
	return err
}
