package docs;

import static docs.Shop.*;

import io.fanfold.worker.*;
import java.math.BigDecimal;
import org.springframework.stereotype.Component;

// porting.md: From SchedulerX, PowerJob and Openjob
