package dev.weft.examples.service;

/** Why a request was not served: an HTTP status, and a message for the client. */
final class Refusal extends Exception {
    private static final long serialVersionUID = 1L;

    final int status;

    Refusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
