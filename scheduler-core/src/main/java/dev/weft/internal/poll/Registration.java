package dev.weft.internal.poll;

import java.nio.channels.SelectionKey;

/** A channel's place in one poller. Its key is valid until either of them closes. */
public record Registration(Poller poller, SelectionKey key) {}
