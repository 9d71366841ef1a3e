//! The types of job. A job's list of numbers starts with its type.

constants! { usize:
    COPY = 0;
    TAKE = 1;
    PARTS = 2;
    FILE = 3;
    RESIZE = 4;
    YUV = 5;
    DEQUANTISE = 6;
}
