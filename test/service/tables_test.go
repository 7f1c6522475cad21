package service

import (
	"strings"
	"testing"
)

func TestSavedTables(t *testing.T) {
	s := serve(t)
	s.execute("CREATE DATABASE shop")
	const dimension = "CREATE TABLE shop.customers (id INT, name STRING) " +
		"WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://127.0.0.1:1/d', 'table-name' = 'c', 'username' = 'u', 'password' = 'hunter2')"
	customers := s.expect(201, "POST tables", object{"ddl": dimension, "role": "dimension"})
	ticks := s.expect(201, "POST tables", object{
		"ddl":  "CREATE TABLE shop.ticks (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '3')",
		"role": "source",
	})
	s.expect(422, "POST tables", object{"ddl": dimension})
	s.expect(400, "POST tables", object{"ddl": "CREATE VIEW v AS SELECT 1"})
	equal(t, s.expect(200, "GET tables", nil).names(), []string{"customers", "ticks"})
	equal(t, s.expect(200, "GET tables?role=source", nil).names(), []string{"ticks"})
	equal(t, s.expect(200, "GET tables?search=NAME", nil).names(), []string{"customers"})
	equal(t, s.expect(200, "GET tables?search=hunter", nil).names(), nil)

	edited := s.expect(200, "PUT tables/"+customers.ID, object{"ddl": strings.Replace(customers.DDL, "`name`", "`title`", 1)})
	contains(t, edited.text, "title", "******", `"role":"dimension"`)
	contains(t, s.expect(400, "PUT tables/"+customers.ID, object{
		"ddl": strings.Replace(customers.DDL, "`customers`", "`clients`", 1),
	}).text, "ALTER TABLE")
	contains(t, s.expect(400, "POST tables", object{
		"ddl": strings.Replace(customers.DDL, "`customers`", "`clients`", 1),
	}).text, "holds the mask")

	const sql = "CREATE TABLE b (n INT) WITH ('connector' = 'blackhole'); INSERT INTO b SELECT n FROM ticks"
	byID := object{"sql": sql, "tables": []string{ticks.ID}}
	equal(t, s.expect(200, "POST validate", script(sql)).Valid, false)
	equal(t, s.expect(200, "POST validate", byID).Valid, true)
	equal(t, len(s.debug(byID).rows), 3)
	job := s.expect(201, "POST jobs?wait=1m", byID)
	equal(t, job.State, "finished")
	equal(t, s.expect(200, "GET tables/"+ticks.ID+"/jobs", nil).Items[0].ID, job.ID)
	equal(t, s.expect(200, "GET tables/"+customers.ID+"/jobs", nil).names(), nil)

	s.expect(204, "DELETE tables/"+ticks.ID, nil)
	s.expect(400, "POST validate", byID)
	equal(t, s.expect(201, "POST jobs/"+job.ID+"/runs?wait=1m", object{"variables": object{"x": "1"}}).State, "finished")
}

func TestImportFromADump(t *testing.T) {
	const dump = "\ufeff-- MySQL dump; it's long\r\n/*!40101 SET NAMES utf8mb4 */;\r\nDROP TABLE IF EXISTS `order`;\r\n" +
		"CREATE TABLE `order` (\r\n `ID` bigint unsigned NOT NULL AUTO_INCREMENT COMMENT 'it''s; " +
		"the key',\r\n `paid` tinyint(1), `n` int unsigned, `price` decimal(12,4), `wide` decimal(50,0)," +
		" `at` datetime(3), `doc` json, `raw` varbinary(8), `body` blob, `note` text, `place` point, `kind` enum('a','b'), " +
		"PRIMARY KEY (`id`)) ENGINE=InnoDB COMMENT='订单';\r\n" +
		"INSERT INTO `order` VALUES (1, 'CREATE TABLE x (; \\' ');\r\nDELIMITER ;;\r\ncreate table other (x int)"
	s := serve(t)
	options := object{"url": "jdbc:mysql://127.0.0.1:1/d", "username": "u", "password": "hunter2"}
	found := s.expect(200, "POST imports", object{"mysql": dump, "options": options, "save": true, "role": "sink"})
	equal(t, found.names(), []string{"order", "other"})
	contains(t, found.text, `column \"wide\" has 50 digits`, "订单", "it''s; the key")
	equal(t, strings.Contains(found.text, "hunter2"), false)
	var described []string
	for _, row := range s.execute("DESCRIBE `order`").Results[0].Rows {
		described = append(described, row[1]+row[3])
	}
	equal(t, described, []string{
		"DECIMAL(20, 0)PRI(ID)", "BOOLEAN", "BIGINT", "DECIMAL(12, 4)", "STRING", "TIMESTAMP(3)", "STRING", "BYTES", "BYTES",
		"STRING", "BYTES", "STRING",
	})
	equal(t, s.expect(200, "GET tables?role=sink", nil).names(), []string{"order", "other"})
	const modern = `CREATE TABLE a (id INT, invisible INT DEFAULT (id + 1) /*!80023 INVISIBLE */, p point NOT NULL SRID 4326,` +
		` SPATIAL KEY (p),
		s TEXT CHARACTER SET utf16 COMMENT 'a, b point costs ${x}') DEFAULT CHARSET=gb2312; CREATE TABLE broken (;
			ALTER TABLE a ADD PRIMARY KEY (id); CREATE TABLE IF NOT EXISTS d.b LIKE a`
	found = s.expect(200, "POST imports", object{"mysql": modern, "options": options, "save": true})
	equal(t, found.names(), []string{"a", "b"})
	contains(t, found.Items[1].DDL, "PRIMARY KEY (`id`)", "`invisible` INT", "`p` BYTES", "a, b point costs ${x}")
	contains(t, found.text, `table \"broken\" at line 2`)
	contains(t, s.expect(400, "POST imports", object{"mysql": "\n\nCREATE TABLE t (x intt)", "options": options}).text, "at line 3")
	contains(t, s.expect(400, "POST imports", object{"mysql": dump, "names": []string{"absent"}, "options": options}).text, "absent")
}

func TestImportReadsTheLineAfterAnEmptyComment(t *testing.T) {
	const dump = "--\n-- Table a\n--\nCREATE TABLE a (\n--\nid INT,\n#\nn INT);\n--\r\nCREATE TABLE b (id INT)"
	found := serve(t).expect(200, "POST imports", object{"mysql": dump, "options": object{"url": "jdbc:mysql://127.0.0.1:1/d"}})
	equal(t, found.names(), []string{"a", "b"})
	contains(t, found.Items[0].DDL, "`id` INT", "`n` INT")
}

func TestUpgradeCommandTakesTablesByID(t *testing.T) {
	s := serve(t)
	s.execute("CREATE DATABASE shop")
	table := s.expect(201, "POST tables", object{"ddl": "CREATE TABLE shop.sales (n INT) WITH ('connector' = 'blackhole')"}).ID
	job := s.expect(201, "POST jobs", object{"sql": endless, "start": false}).ID
	sluice(t, 0, "INSERT INTO sales VALUES (1)", "job", "upgrade", job, "-", "--table", table, "--server", s.url)
	sluice(t, 0, "INSERT INTO sales VALUES (2)", "job", "upgrade", job, "-", "--server", s.url)
	equal(t, s.expect(200, "GET tables/"+table+"/jobs", nil).Items[0].Version, 3)
}
