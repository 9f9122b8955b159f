package dev.weft.stress.model;

/** The properties with their default seed and a few programs each. */
class ModelTest extends ModelProperties {}
