package dev.weft.examples.service;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Where orders are kept. Its methods block their thread. */
interface OrderStore {
    /** Stores all of the orders or none. */
    void save(List<Order> orders) throws SQLException;

    Optional<Order> find(UUID id) throws SQLException;
}
