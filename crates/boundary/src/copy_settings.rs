//! The slots of the `Float64Array` that holds a copy's options.

constants! { usize:
    /// 0 or 1; -1 if it was left out.
    BLOCKING = 0;
    /// How many parts of each item to write; -1 for the whole item.
    PARTS = 1;
    /// Whether the type or the values change. If not, the next six are not read.
    CONVERTS = 2;
    /// The first of a DLPack type code, its bits, and whether its bytes are swapped.
    DST_TYPE = 3;
    SRC_TYPE = DST_TYPE + 3;
    AXIS = SRC_TYPE + 3;
    /// Whether a float becomes the nearest integer, and is not truncated.
    ROUNDS = AXIS + 1;
    /// How many scales there are.
    SCALES = ROUNDS + 1;
    /// How many biases there are.
    BIASES = SCALES + 1;
    /// The first of: an offset and a size for each part, then the scales, then the biases.
    LISTS = BIASES + 1;
}
