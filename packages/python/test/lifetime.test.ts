import { testScenarios } from './scenarios.js';

testScenarios({ isSlow: false });
