package server

import "sluice/sqlgateway/admin"

func (c *call) addJar(in admin.JarUpload) error {
	content, err := c.readBody(c.server.config.Limits.Jar, "limits.jar")
	if err != nil {
		return err
	}
	added, err := c.server.gateway.Jars.Add(c.Request.Context(), c.caller, in, content)
	if err == nil {
		c.PureJSON(c.route.Status, added)
	}
	return err
}
