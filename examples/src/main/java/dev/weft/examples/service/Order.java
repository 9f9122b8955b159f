package dev.weft.examples.service;

import java.util.UUID;

/** An order. Its id is that of the request that placed it. */
record Order(UUID id, String item, int quantity) {
    static final int LONGEST_ITEM = 200;
    static final int LARGEST_QUANTITY = 1000;
}
