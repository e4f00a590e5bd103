import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.*;

/** Uses the daemon at the URL given through PostgreSQL's JDBC driver. The JVM's zone is India's, by name or by offset. */
public class WithJdbc {
    static Connection conn;

    static void same(Object got, Object want) {
        if (!Objects.deepEquals(got, want)) throw new AssertionError("got " + got + ", want " + want);
    }

    static PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = conn.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) statement.setObject(i + 1, parameters[i]);
        return statement;
    }

    static ResultSet first(PreparedStatement statement) throws SQLException {
        ResultSet rows = statement.executeQuery();
        same(rows.next(), true);
        return rows;
    }

    static List<String> all(ResultSet rows, String column) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) values.add(rows.getString(column));
        return values;
    }

    static String state(PreparedStatement statement) {
        try {
            statement.execute();
            return "";
        } catch (SQLException e) {
            return e.getSQLState();
        }
    }

    static void routed(String route, long count, String filter, Object... parameters) throws SQLException {
        String sql = "SELECT count(*) FROM flights WHERE " + filter;
        same(filter + first(prepare("EXPLAIN " + sql, parameters)).getString(1), filter + route);
        PreparedStatement statement = prepare(sql, parameters);
        for (int run = 0; run < 7; run++) same(first(statement).getLong(1), count);
    }

    public static void main(String[] args) throws Exception {
        conn = DriverManager.getConnection(args[0]);
        same(conn.isValid(60), true);
        same(conn.getSchema(), "public");
        same(conn.getTransactionIsolation(), Connection.TRANSACTION_READ_COMMITTED);

        DatabaseMetaData about = conn.getMetaData();
        same(all(about.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME"), List.of("flights"));
        same(all(about.getColumns(null, "public", "flights", "%"), "TYPE_NAME"), List.of("timestamp", "int4", "int4", "text", "text"));
        same(all(about.getSchemas(), "TABLE_SCHEM").contains("stored"), true);
        same(all(about.getCatalogs(), "TABLE_CAT"), List.of("stratad"));
        same(all(about.getPrimaryKeys(null, "public", "flights"), "COLUMN_NAME"), List.of());
        same(all(about.getImportedKeys(null, "public", "flights"), "FK_NAME"), List.of());
        same(all(about.getIndexInfo(null, "public", "flights", false, true), "INDEX_NAME"), List.of());
        same(all(about.getTypeInfo(), "TYPE_NAME").contains("numeric"), true);

        // After its fifth run the driver names a statement, and asks for binary.
        for (Object value : List.of(true, -7, 1L << 40, 0.1, new BigDecimal("-12.50"), "it's é\\", new byte[] {0, '\'', -1}, new UUID(1, 2),
                LocalDate.of(1969, 12, 31), LocalTime.of(1, 2, 3), LocalDateTime.of(2001, 1, 1, 2, 3, 4, 5000), OffsetDateTime.parse("2001-06-01T00:00Z"))) {
            PreparedStatement statement = prepare("SELECT ?", value);
            for (int run = 0; run < 7; run++) {
                ResultSet rows = first(statement);
                same(value instanceof java.time.temporal.Temporal ? rows.getObject(1, value.getClass()) : rows.getObject(1), value);
            }
        }
        same(first(prepare("SELECT TIMESTAMPTZ '2001-01-01 00:00:00Z'")).getString(1), "2001-01-01 05:30:00+05:30");

        routed("totals", 5000, "origin = ?", "O'Hare");
        routed("totals", 10000, "origin = ANY(?)", conn.createArrayOf("text", new String[] {"ORD", "ATL"}));
        routed("totals", 720, "date < ?", Timestamp.valueOf("2001-01-01 02:00:00"));
        routed("totals", 8640, "date < ?", java.sql.Date.valueOf("2001-01-02"));
        routed("rollup", 120, "date < ? AND destination = ?", LocalDateTime.of(2001, 1, 1, 1, 0), "LAX");

        PreparedStatement estimated = prepare("SELECT avg(delay) FROM flights WHERE distance > ?", 500);
        same(estimated.getMetaData().getColumnType(1), Types.DOUBLE);
        first(estimated);
        same(estimated.getWarnings().getMessage().startsWith("approximate answer from sample"), true);
        try (Connection exact = DriverManager.getConnection(args[0] + "&options=-c%20stratad.error=0"); Statement statement = exact.createStatement()) {
            statement.executeQuery("SELECT avg(delay) FROM flights WHERE distance > 500");
            same(statement.getWarnings(), null);
        }

        conn.setReadOnly(true);
        conn.setAutoCommit(false);
        PreparedStatement paged = prepare("SELECT origin FROM flights");
        paged.setFetchSize(3000);
        ResultSet rows = paged.executeQuery();
        same(all(rows, "origin").size(), 20000);
        Savepoint savepoint = conn.setSavepoint();
        same(state(prepare("SELECT * FROM nothing")), "42P01");
        same(state(prepare("SELECT 1")), "25P02");
        conn.rollback(savepoint);
        conn.commit();

        PreparedStatement slow = prepare(System.getenv("SLOW_QUERY"));
        slow.setQueryTimeout(1);
        same(state(slow), "57014");
        conn.close();
    }
}
