package dev.weft.examples.service;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The orders in an H2 file, through a pool of connections. */
final class OrderDatabase implements OrderStore, AutoCloseable {
    private final HikariDataSource pool = new HikariDataSource();

    OrderDatabase(Path file) throws SQLException {
        // H2's own shutdown hook would close the file under the last batches, and its write delay would let a crash
        // take orders that were acknowledged.
        pool.setJdbcUrl("jdbc:h2:file:" + file.toAbsolutePath() + ";DB_CLOSE_ON_EXIT=FALSE;WRITE_DELAY=0");
        pool.setPoolName("orders");
        pool.setConnectionTimeout(2000);
        pool.setAutoCommit(false);
        try (var connection = pool.getConnection();
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE IF NOT EXISTS orders"
                    + " (id UUID PRIMARY KEY, item VARCHAR NOT NULL, quantity INT NOT NULL)");
            connection.commit();
        } catch (SQLException e) {
            pool.close();
            throw e;
        }
    }

    @Override
    public void save(List<Order> orders) throws SQLException {
        // The pool rolls back a connection that is closed with no commit.
        try (var connection = pool.getConnection();
                var insert = connection.prepareStatement("INSERT INTO orders VALUES (?, ?, ?)")) {
            for (Order order : orders) {
                insert.setObject(1, order.id());
                insert.setString(2, order.item());
                insert.setInt(3, order.quantity());
                insert.addBatch();
            }
            insert.executeBatch();
            connection.commit();
        }
    }

    @Override
    public Optional<Order> find(UUID id) throws SQLException {
        try (var connection = pool.getConnection();
                var query = connection.prepareStatement("SELECT item, quantity FROM orders WHERE id = ?")) {
            query.setObject(1, id);
            try (var row = query.executeQuery()) {
                return row.next() ? Optional.of(new Order(id, row.getString(1), row.getInt(2))) : Optional.empty();
            }
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
